/* Finds the loops of a flow graph, and how they nest. A backward jump is not enough to go by, since
 * compilers move unlikely blocks to the end and jump back from there.
 *
 * The method is from Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in
 * Decompilation" (2007): one depth-first search, which copes with loops that have
 * several entries. */
#include "analysis/passes.h"

/* The search takes quadratic time when loops nest thousands deep. */
#define MAX_STEPS ((size_t)1 << 25)

/* What the search knows of a block. Blocks are numbered from the function's first. */
typedef struct {
    uint32_t depth;  /* on the search's path, from 1; 0 when it is not on it */
    uint32_t header; /* of the innermost loop around it, its own aside */
    uint32_t parent; /* in the search */
    uint32_t next_edge;
    uint32_t latch; /* for a header, the last block that goes back to it */
    uint32_t loop;  /* for a header, its index in the listing */
    bool visited;
} LoopNode;

static bool is_header(const LoopNode *node) {
    return node->latch != STRATA_NONE;
}

/* Weaves `header` into the chain of headers around `block`, which is in order of depth. */
static void add_header(LoopNode *nodes, uint32_t block, uint32_t header, size_t *steps) {
    for (; header != STRATA_NONE && block != header; ++*steps) {
        uint32_t inner = nodes[block].header;
        if (inner != STRATA_NONE && nodes[inner].depth >= nodes[header].depth) {
            block = inner;
            continue;
        }
        nodes[block].header = header;
        block = header;
        header = inner;
    }
}

static void meet_again(LoopNode *nodes, uint32_t from, uint32_t to, size_t *steps) {
    if (nodes[to].depth)
        nodes[to].latch = is_header(&nodes[to]) ? MAX(nodes[to].latch, from) : from;
    for (; to != STRATA_NONE && nodes[to].depth == 0; ++*steps) to = nodes[to].header;
    add_header(nodes, from, to, steps);
}

/* Whether a block is where Go grows the stack, and then starts the function again. */
static bool grows_stack(const Listing *listing, const Block *block) {
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        uint32_t callee = listing->lines.items[i].callee;
        if (callee != STRATA_NONE &&
            str_starts_with(str_of(listing->callees.items[callee]), "runtime.morestack"))
            return true;
    }
    return false;
}

static void search_from(const Listing *listing, Graph graph, LoopNode *nodes, uint32_t root,
                        size_t *steps) {
    nodes[root].visited = true;
    nodes[root].depth = 1;
    for (uint32_t at = root; at != STRATA_NONE && *steps <= MAX_STEPS;) {
        LoopNode *node = &nodes[at];
        const Block *block = &graph.blocks[graph.first + at];
        if (node->next_edge == block->successor_count) {
            node->depth = 0;
            at = node->parent;
            if (at != STRATA_NONE) add_header(nodes, at, node->header, steps);
            continue;
        }
        uint32_t next = block->successors[node->next_edge++].block - graph.first;
        if (nodes[next].visited) {
            if (!nodes[next].depth || !grows_stack(listing, block))
                meet_again(nodes, at, next, steps);
            continue;
        }
        nodes[next].visited = true;
        nodes[next].depth = node->depth + 1;
        nodes[next].parent = at;
        at = next;
    }
}

static uint32_t last_position(const Listing *listing, const Block *block) {
    for (uint32_t i = block->first_line + block->line_count; i-- > block->first_line;) {
        const Line *line = &listing->lines.items[i];
        const Position *position = strata_listing_position(listing, line->position);
        if (line->kind == STRATA_LINE_INSTRUCTION && position && position->line)
            return line->position;
    }
    return STRATA_NONE;
}

/* Adds the loops around a block that are not there yet, outermost first, and returns the innermost.
 * `parent`, which the search has done with, leads back down the chain. */
static uint32_t add_loops_around(Listing *listing, const Block *blocks, LoopNode *nodes,
                                 uint32_t block) {
    uint32_t header = is_header(&nodes[block]) ? block : nodes[block].header, inner = STRATA_NONE;
    for (; header != STRATA_NONE && nodes[header].loop == STRATA_NONE;
         header = nodes[header].header) {
        nodes[header].parent = inner;
        inner = header;
    }
    uint32_t loop = header == STRATA_NONE ? STRATA_NONE : nodes[header].loop;
    for (; inner != STRATA_NONE; inner = nodes[inner].parent) {
        Loop added = {.header = blocks[inner].first_line,
                      .first_line = blocks[block].first_line,
                      .parent = loop,
                      .depth = loop == STRATA_NONE ? 1 : listing->loops.items[loop].depth + 1,
                      .position = last_position(listing, &blocks[nodes[inner].latch]),
                      .innermost = true,
                      .statement = STRATA_NONE,
                      .remainder_of = STRATA_NONE};
        if (!array_push(&listing->loops, added)) {
            listing->arena.failed = true;
            return STRATA_NONE;
        }
        loop = nodes[inner].loop = (uint32_t)listing->loops.count - 1;
    }
    return loop;
}

static void add_loops(Listing *listing, Graph graph, LoopNode *nodes) {
    Block *blocks = graph.blocks + graph.first;
    size_t first_loop = listing->loops.count;
    for (uint32_t i = 0; i < graph_size(graph); i++) {
        blocks[i].loop = add_loops_around(listing, blocks, nodes, i);
        if (blocks[i].loop != STRATA_NONE)
            listing->loops.items[blocks[i].loop].last_line =
                blocks[i].first_line + blocks[i].line_count - 1;
    }
    for (size_t i = listing->loops.count; i-- > first_loop;) {
        const Loop *loop = &listing->loops.items[i];
        if (loop->parent == STRATA_NONE) continue;
        Loop *parent = &listing->loops.items[loop->parent];
        parent->last_line = MAX(parent->last_line, loop->last_line);
        parent->innermost = false;
    }
}

bool find_loops(Listing *listing, Graph graph) {
    LoopNode *nodes = calloc(graph_size(graph), sizeof *nodes);
    if (!nodes) return false;
    for (uint32_t i = 0; i < graph_size(graph); i++)
        nodes[i] = (LoopNode){.header = STRATA_NONE,
                              .parent = STRATA_NONE,
                              .latch = STRATA_NONE,
                              .loop = STRATA_NONE};
    size_t steps = 0;
    /* Exception handlers are reached by no edge, so the search starts again from each. */
    for (uint32_t i = 0; i < graph_size(graph); i++)
        if (!nodes[i].visited) search_from(listing, graph, nodes, i, &steps);
    Note too_deep = {
        STRATA_NOTE_PLAIN, "loops nest too deeply to be marked", NULL, STRATA_NONE, STRATA_NONE,
        STRATA_NONE};
    if (steps <= MAX_STEPS) add_loops(listing, graph, nodes);
    free(nodes);
    return steps <= MAX_STEPS || array_push(&listing->notes, too_deep);
}
