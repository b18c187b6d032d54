/* One function's loops while they are analysed, and the steps of that analysis in their order. Each
 * step returns false when memory runs out. */
#pragma once

#include "analysis/graph.h"
#include "analysis/loops/scopes.h"

/* What the analysis keeps beside a Loop. */
typedef struct {
    uint32_t first_block;             /* of its own; `next_block` has the rest */
    uint32_t first_child, next_child; /* the loops directly inside it */
    uint32_t scope;                   /* of its statement, or STRATA_NONE */
    uint32_t next_of_scope;           /* the next loop of the same statement */
    uint32_t vector_bits;             /* of its own vector code, or 0 */
    bool has_vector_code;             /* some, though it may be a scalar loop */
    bool has_vector_data;             /* it loads or stores whole vectors */
    bool has_remark;
    bool has_verdict; /* from reasons that arose in its own code */
} LoopDetails;

typedef struct {
    Listing *listing;
    const FunctionExtent *function;
    Graph graph;
    uint32_t first, end; /* its loops */
    ScopeTree *scopes;
    LoopDetails *details; /* from loop `first` on */
    uint32_t *next_block; /* from the graph's first block on */
    Map first_of_scope;   /* the first loop of each scope that has one */
} FunctionLoops;

static inline LoopDetails *details_of(const FunctionLoops *loops, uint32_t loop) {
    return &loops->details[loop - loops->first];
}

static inline uint32_t next_own_block(const FunctionLoops *loops, uint32_t block) {
    return loops->next_block[block - loops->graph.first];
}

/* STRATA_NONE if the scope has no loop. */
static inline uint32_t first_loop_of_scope(const FunctionLoops *loops, uint32_t scope) {
    const MapValue *first = map_find(&loops->first_of_scope, scope);
    return first ? (uint32_t)first->number : STRATA_NONE;
}

/* Steps through the lines of a loop's own blocks:
 *
 *     for (LoopLines own = loop_lines(loops, loop); loop_lines_next(&own);) use(own.line);
 */
typedef struct {
    const FunctionLoops *loops;
    uint32_t block, next;
    const Line *line;
} LoopLines;

LoopLines loop_lines(const FunctionLoops *loops, uint32_t loop);
bool loop_lines_next(LoopLines *own);
/* Whether the line is a branch that chooses between ways on. */
bool loop_line_decides(const LoopLines *own);

/* Whether `inner`, which may be STRATA_NONE, is `outer` or inside it. */
bool loop_holds(const Listing *listing, uint32_t outer, uint32_t inner);

/* kind.c */
void find_loop_kinds(FunctionLoops *loops);
/* Whether an instruction does a vector's work, and does not just copy or spill a register. */
bool line_does_vector_work(const Listing *listing, const Line *line);
/* Whether a vector loop neither loads nor stores a vector of `bits`, and one of its addresses moves
 * by less in a pass. Its vectors are then partly filled, as when they pair up the work of one
 * iteration. A failure is kept by the scopes. */
bool loop_moves_less_than(const FunctionLoops *loops, uint32_t loop, uint32_t bits);
/* identify.c */
bool find_loop_statements(FunctionLoops *loops);
/* roles.c */
bool find_loop_roles(FunctionLoops *loops);
/* elements.c: as loop_find_elements, with a failure kept by the scopes. */
uint32_t count_loop_elements(FunctionLoops *loops, uint32_t loop);
/* verdicts.c: places the listing's remarks from `first` up to `end`. */
bool place_verdicts(FunctionLoops *loops, size_t first, size_t end);
