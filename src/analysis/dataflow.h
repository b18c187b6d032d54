/* The data-flow engine. An analysis describes a state, what a block does to it, and how two states
 * are joined where paths meet. The engine runs blocks until no state changes.
 *
 * To use the result, take a block's state and step through its lines once more. */
#pragma once

#include "analysis/graph.h"

/* A state is `state_size` plain bytes, which the engine copies. Blocks are given by their index in
 * the graph's array. */
typedef struct {
    bool is_backward;
    size_t state_size;
    void *context;
    /* Fills in a zeroed state for a block where paths begin. Going forward that is the entry, and
     * then each block that nothing has reached, such as an exception handler. Going backward it is
     * each block with no successors, and then one in each loop that is never left. */
    void (*start)(void *context, uint32_t block, void *state);
    /* Takes a state through a block: from its top to its bottom, or backward the other way. */
    void (*transfer)(void *context, uint32_t block, void *state);
    /* Merges what one more path brings into what a block has, and says whether that changed. */
    bool (*join)(void *context, uint32_t block, void *into, const void *from);

    /* Optional: adds to a state what holds only on one edge out of `block`. */
    void (*follow)(void *context, uint32_t block, Edge edge, void *state);
    /* Optional: of the blocks that wait, those whose states rank lowest run first. Otherwise, and
     * among equals, a block runs after those that lead to it. */
    uint32_t (*rank)(const void *state);
    /* A block runs only once, and the paths that reach it later are dropped. The engine then needs
     * room only for the blocks that wait, and the solution has no states to read. */
    bool runs_blocks_once;
} DataflowProblem;

typedef enum {
    DATAFLOW_SOLVED,
    DATAFLOW_TOO_LARGE, /* it would take too much time or memory, so the states mean nothing */
    DATAFLOW_NO_MEMORY,
} DataflowStatus;

typedef struct {
    char *states;
    size_t state_size;
    uint32_t first_block;
} DataflowSolution;

/* Deinitialise the solution whatever the status. */
DataflowStatus dataflow_solve(Graph graph, const DataflowProblem *problem,
                              DataflowSolution *solution);
void dataflow_solution_deinit(DataflowSolution *solution);

/* The state that `transfer` starts from in a block. */
static inline void *dataflow_state(const DataflowSolution *solution, uint32_t block) {
    return solution->states + (block - solution->first_block) * solution->state_size;
}
