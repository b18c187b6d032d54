/* A profile's hottest loops. */
#pragma once

#include "inputs/binary/profiled.h"
#include "inspect/input.h"

/* Where a loop is written, for people. */
typedef struct {
    const char *file; /* NULL if it has no source line */
    uint32_t line;
    strata_source_state source_state;
    /* Linkage names, or NULL: of the inlined function that the line is in, and of the library's
     * function that the line calls, if the loop is that function's. */
    const char *inlined, *library;
} LoopPlace;

/* The place of a loop's statement, or of the user's call if that is in a library. Its texts are in
 * `arena`. */
LoopPlace loop_place_find(const Listing *listing, const Loop *loop, Arena *arena);

/* What the samples say of a listing's loops. */
typedef struct {
    const Listing *listing;
    double *own_shares; /* of each loop, without the loops inside it */
    bool *has_run;      /* of each block: it has enough of its loop's samples to count */
} SampledLoops;

/* False when memory runs out. */
bool sampled_loops_init(SampledLoops *loops, const Listing *listing, Arena *arena);
strata_loop_kind sampled_loop_kind(const SampledLoops *loops, uint32_t loop);

typedef struct {
    strata_hot_loop public;
    const Listing *listing; /* only while the loops are being found */
    uint32_t number;        /* in the listing */
    bool is_innermost;
} HotLoop;

struct strata_hot_loops {
    ARRAY(HotLoop) all;
    const char *why_command;
    bool why_may_lack_flags; /* it has only those that the binary records */
    Arena arena;
};

/* remarks.c: gives each loop what the vectoriser said of it, if `options` has a project. */
bool hot_loops_add_remarks(strata_hot_loops *loops, const strata_hot_loop_options *options,
                           const Task *task, Error *error);
/* Whether a function is not one of the system's, which no project would have. */
bool hot_function_may_be_in_project(const strata_hot_function *function);

/* why_command.c: false when memory runs out. */
bool hot_loops_add_why_command(strata_hot_loops *loops, ProfiledCode *code,
                               const strata_hot_loop_options *options);

/* Whether two symbols, which may be NULL, are one function or its clones. A compiler inlines a
 * function into itself if it is recursive, or has been split in two. */
bool symbols_share_original(const char *a, const char *b);
