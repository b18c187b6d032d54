/* What a picture of a function's control flow shows, for DOT and the page alike. */
#pragma once

#include "analysis/graph.h"

typedef struct {
    bool is_padding; /* it only aligns what follows and nothing leads to it, so it is left out */
    /* With a profile, the cold blocks that lie between the same hot ones fold into one box. This is
     * the first block of its box, or STRATA_NONE. */
    uint32_t fold;
    uint32_t fold_loop; /* the loop that this box is in: the innermost that is hot */
} FlowBlock;

typedef struct {
    Graph graph;
    FlowBlock *blocks; /* from the graph's first */
} FlowGraph;

/* Whether it is code. Remarks, passes and syntax trees are cut into blocks too. */
bool listing_has_flow(const Listing *listing);

/* False when memory runs out; deinit it either way. */
bool flow_graph_init(FlowGraph *flow, const Listing *listing, Graph graph);
void flow_graph_deinit(FlowGraph *flow);

static inline const FlowBlock *flow_block(const FlowGraph *flow, uint32_t block) {
    return &flow->blocks[block - flow->graph.first];
}

/* Whether a line stands in its block's box. */
static inline bool flow_shows_line(const Line *line) {
    return line->kind == STRATA_LINE_LABEL ||
           (line->kind == STRATA_LINE_INSTRUCTION && !(line->flags & LINE_PADDING));
}

typedef enum { SENSE_ALWAYS, SENSE_TAKEN, SENSE_NOT_TAKEN, SENSE_CASE, SENSE_UNWIND } EdgeSense;

/* When control takes one of a block's edges. */
EdgeSense flow_edge_sense(const Block *block, const Edge *edge);
/* "always", "taken", "not taken", "case" or "unwind". */
const char *edge_sense_name(EdgeSense sense);
/* Whether an edge goes from inside a loop to its header. */
bool flow_edge_repeats(const Listing *listing, const Block *block, const Edge *edge);

/* "loop at a.c:3" or "vector body of a.c:3". The file's name is not escaped. */
void flow_append_loop_title(const Listing *listing, const Loop *loop, Buffer *out);
