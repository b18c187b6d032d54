/* Questions about the loops of an analysed listing.
 *
 * A compiler may turn one loop of the source into several of the machine's: a vector body, its
 * remainders, and a scalar version. A SourceLoop gathers those. Each inlined copy of a statement is
 * a SourceLoop of its own, since the compiler decides about each anew. */
#pragma once

#include "analysis/loops/scopes.h"
#include "listing/listing.h"

/* ---- One machine loop ---- */

static inline bool loop_is_vector(const Loop *loop) {
    return loop->kind != STRATA_LOOP_SCALAR;
}

/* "scalar", "packed" or "vector moves". */
const char *loop_kind_name(strata_loop_kind kind);
/* "vector body", "remainder" or "scalar version"; NULL for STRATA_ROLE_PLAIN. */
const char *loop_role_name(strata_loop_role role);

/* A loop's kind by some of its own blocks. `is_chosen` has a flag for each block of the listing;
 * NULL chooses them all. If `vector_bits` is not NULL, it gets the width of the vectors that those
 * blocks work on, or 0 if the kind is scalar. */
strata_loop_kind loop_kind_of_blocks(const Listing *listing, uint32_t loop, const bool *is_chosen,
                                     uint32_t *vector_bits);

/* Finds how many of the source's iterations one pass through a loop does, or 0 if the evidence does
 * not tell. With scalable vectors it is the least that it can be. False when memory runs out.
 *
 * `scopes` starts zeroed and is for this listing alone. It keeps the sources that were read. */
bool loop_find_elements(const Listing *listing, uint32_t loop, ScopeTree *scopes,
                        uint32_t *elements);

/* Steps through the compiler's remarks on a loop:
 *
 *     for (const Note *note = NULL; (note = loop_next_remark(listing, loop, note));)
 *
 * Those of STRATA_NOTE_PASSED and STRATA_NOTE_MISSED are verdicts, and those of
 * STRATA_NOTE_ANALYSIS are further reasons. A note's `position` is what it is about. */
const Note *loop_next_remark(const Listing *listing, uint32_t loop, const Note *previous);

/* ---- Source loops ---- */

typedef struct {
    uint32_t statement; /* a position; STRATA_NONE for a loop with no lines, which stands alone */
    uint32_t section;   /* of its function */
    const uint32_t *loops; /* the machine loops, in the listing's order */
    uint32_t loop_count;
    uint32_t main;        /* the one that does most of the work: the vector body, if it has one */
    bool is_innermost;    /* no other source loop has a machine loop inside one of these */
    bool has_vector_body; /* which may have been unrolled until it is no loop, and so not `main` */
} SourceLoop;

typedef struct {
    const Listing *listing;
    ARRAY(SourceLoop) all; /* in the order of their first machine loops */
    uint32_t *of_loop;     /* for each of the listing's loops, its index in `all` */
    Arena arena;
} SourceLoops;

/* Groups the loops of every function of the listing. False when memory runs out, and it must be
 * deinitialised either way. */
bool source_loops_init(SourceLoops *loops, const Listing *listing);
void source_loops_deinit(SourceLoops *loops);

typedef ARRAY(const SourceLoop *) SourceLoopList;

/* Appends every copy of the loop that FILE:LINE names: the one whose statement is on that line, or
 * else the innermost that has code from it. `file` is as a user typed it. False when memory runs
 * out. */
bool source_loops_find(const SourceLoops *loops, Str file, uint32_t line, SourceLoopList *found);
