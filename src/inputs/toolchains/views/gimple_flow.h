/* The blocks and branches of a function in one of gcc's GIMPLE dumps.
 *
 * Before gcc has made its graph, there are labels and gotos. After, each block starts with
 * `<bb N>`, but the text does not show the edges of exceptions or computed gotos, nor that a call
 * never returns. Those come from the graph that gcc writes beside the dump. */
#pragma once

#include "inputs/toolchains/views/labelled_flow.h"

/* Appends a dump, with the edges from its Graphviz file as a comment under each heading. */
void gimple_merge_graph(Str dump, Str graphviz, Buffer *out);

typedef struct {
    uint32_t first_line, last_statement;
    bool has_ended;         /* in a statement that does not fall through */
    bool has_unnamed_cases; /* a computed goto or an `asm goto` */
} GimpleBlock;

/* The handlers of a `try`, while they are being read. */
typedef struct {
    size_t indent, first_exit;
    uint32_t clause_count;
    bool is_closed;
} GimpleHandlers;

typedef struct {
    LabelledFlow labelled;
    bool has_edges;
    Str edges;
    GimpleBlock block;         /* the current one */
    ARRAY(GimpleBlock) blocks; /* those before it */
    Map block_indexes;         /* by the N of `<bb N>`; empty before gcc has made its graph */
    bool is_after_else;
    ARRAY(GimpleHandlers) handlers;
    ARRAY(uint32_t) exits; /* lines that go to whatever follows those handlers */
} GimpleFlow;

/* `body` is all that follows the function's heading. */
void gimple_flow_init(GimpleFlow *flow, Listing *listing, Str body);
/* Takes each line that was added to the listing, in order, without its source positions. */
void gimple_flow_add_line(GimpleFlow *flow, Str text, uint32_t line);
void gimple_flow_finish(GimpleFlow *flow);
