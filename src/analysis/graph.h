/* The control-flow graph, and the one place where code is cut into blocks.
 *
 * The code is a run of numbered lines. They need not be a listing's: the address tracer numbers
 * decoded instructions, and the register comparison numbers aligned pairs. Say where control does
 * anything but go on to the next line, and then build.
 *
 *     GraphBuilder builder;
 *     graph_builder_init(&builder, 0, count);
 *     graph_add_branch(&builder, (Branch){7, 2, STRATA_EDGE_TAKEN});
 *     graph_mark(&builder, 8, GRAPH_STARTS_BLOCK);
 *     bool built = graph_build(&builder, &blocks, &arena, &graph);
 *     graph_builder_deinit(&builder);
 */
#pragma once

#include "listing/listing.h"

/* One function's blocks, from `first` up to `end`, in an array that may hold others'. Edges give
 * indexes in that array. The first is the entry. */
typedef struct {
    Block *blocks;
    uint32_t first, end;
} Graph;

static inline uint32_t graph_size(Graph graph) {
    return graph.end - graph.first;
}

static inline uint32_t block_end(const Block *block) {
    return block->first_line + block->line_count;
}

/* The graph of a function of an analysed listing. It is empty if the function has no code. */
static inline Graph function_graph(const Listing *listing, const FunctionExtent *function) {
    uint32_t first = function->first_line < function->code_end
                         ? listing_block_at(listing, function->first_line)
                         : STRATA_NONE;
    if (first == STRATA_NONE) return (Graph){0};
    return (Graph){listing->blocks.items, first,
                   listing_block_at(listing, function->code_end - 1) + 1};
}

/* What can be said of a line. */
enum {
    GRAPH_STARTS_BLOCK = 1 << 0,
    GRAPH_STOPS = 1 << 1,           /* its block does not fall through to the next */
    GRAPH_UNKNOWN_TARGETS = 1 << 2, /* it may go where no branch says */
    /* graph_add_branch sets these on the two ends of a branch. */
    GRAPH_HAS_BRANCH = 1 << 3,
    GRAPH_IS_TARGET = 1 << 4,
};

typedef struct {
    uint32_t first_line, end_line;
    uint8_t *marks; /* for each line */
    BranchArray branches;
    bool failed; /* memory ran out, which graph_build reports */
} GraphBuilder;

void graph_builder_init(GraphBuilder *builder, uint32_t first_line, uint32_t end_line);
void graph_builder_deinit(GraphBuilder *builder);

/* These ignore a line that is outside the code. Branches may come in any order, and each starts a
 * block at its target; where the block that it leaves ends is for the caller to mark. */
void graph_mark(GraphBuilder *builder, uint32_t line, unsigned marks);
void graph_add_branch(GraphBuilder *builder, Branch branch);

bool graph_has_mark(const GraphBuilder *builder, uint32_t line, unsigned marks);

/* Appends the blocks, with their edges in `arena`. A block has one edge for each block that it may
 * go to: its branches in the order that they came, and then its fall-through. The builder is left
 * as it was, so more can be added to it for another graph. False when memory runs out. */
bool graph_build(const GraphBuilder *builder, BlockArray *blocks, Arena *arena, Graph *graph);
