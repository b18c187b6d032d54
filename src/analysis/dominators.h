/* Which blocks every path to another block must pass through. */
#pragma once

#include "analysis/graph.h"

/* Each block's place in a walk of the dominator tree, numbered from the graph's first. */
typedef struct {
    uint32_t first_block;
    struct DominatorNode *nodes;
} Dominators;

/* A block that the entry does not reach, such as an exception handler, counts as another entry.
 * False when memory runs out; deinit it either way. */
bool dominators_init(Dominators *dominators, Graph graph);
void dominators_deinit(Dominators *dominators);

/* A block and all that it dominates. One block dominates another if its set includes the other's.
 */
typedef struct {
    uint32_t start, size;
} DominatedBlocks;

DominatedBlocks dominated_blocks(const Dominators *dominators, uint32_t block);

static inline bool dominated_include(DominatedBlocks above, DominatedBlocks below) {
    return below.start - above.start < above.size;
}
