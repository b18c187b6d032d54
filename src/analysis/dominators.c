/* Dominators as a data-flow problem. A block's state is its nearest dominator, and where two paths
 * meet, the tree is climbed to their common ancestor, as in Cooper, Harvey and Kennedy, "A Simple,
 * Fast Dominance Algorithm" (2001). */
#include "analysis/dominators.h"

#include "analysis/dataflow.h"

typedef struct DominatorNode {
    uint32_t parent;      /* STRATA_NONE for an entry */
    uint32_t order;       /* when it first ran, from 1; a block runs after all its dominators */
    uint32_t start, size; /* it dominates blocks whose `start` is in [start, start + size) */
} DominatorNode;

typedef struct {
    Dominators *dominators;
    uint32_t count;
    uint32_t *by_order;
} DominatorSearch;

static DominatorNode *node_of(const Dominators *dominators, uint32_t block) {
    return &dominators->nodes[block - dominators->first_block];
}

static void start(void *context, uint32_t block, void *state) {
    (void)context, (void)block;
    *(uint32_t *)state = STRATA_NONE;
}

static void transfer(void *context, uint32_t block, void *state) {
    DominatorSearch *search = context;
    DominatorNode *node = node_of(search->dominators, block);
    if (!node->order) {
        search->by_order[search->count] = block;
        node->order = ++search->count;
    }
    node->parent = *(uint32_t *)state;
    *(uint32_t *)state = block;
}

static bool join(void *context, uint32_t block, void *into, const void *from) {
    (void)block;
    const Dominators *dominators = ((DominatorSearch *)context)->dominators;
    uint32_t old = *(uint32_t *)into, a = old, b = *(const uint32_t *)from;
    while (a != b && a != STRATA_NONE && b != STRATA_NONE) {
        if (node_of(dominators, a)->order > node_of(dominators, b)->order)
            a = node_of(dominators, a)->parent;
        else b = node_of(dominators, b)->parent;
    }
    *(uint32_t *)into = a == b ? a : STRATA_NONE;
    return *(uint32_t *)into != old;
}

/* A block's nearest dominator can change when one further up does, with no change that the engine
 * would pass on. So the edges are gone over until none changes anything. */
static void settle(DominatorSearch *search, Graph graph) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < search->count; i++) {
            const Block *block = &graph.blocks[search->by_order[i]];
            for (uint32_t e = 0; e < block->successor_count; e++) {
                uint32_t next = block->successors[e].block;
                has_changed |= join(search, next, &node_of(search->dominators, next)->parent,
                                    &search->by_order[i]);
            }
        }
    }
}

static void number_tree(const DominatorSearch *search) {
    for (uint32_t i = search->count; i-- > 0;) {
        DominatorNode *node = node_of(search->dominators, search->by_order[i]);
        node->size++;
        if (node->parent != STRATA_NONE)
            node_of(search->dominators, node->parent)->size += node->size;
    }
    uint32_t next_entry = 0;
    for (uint32_t i = 0; i < search->count; i++) {
        DominatorNode *node = node_of(search->dominators, search->by_order[i]);
        /* From here on, `order` is where its next child starts. */
        uint32_t *next = node->parent == STRATA_NONE
                             ? &next_entry
                             : &node_of(search->dominators, node->parent)->order;
        node->start = *next;
        *next += node->size;
        node->order = node->start + 1;
    }
}

bool dominators_init(Dominators *dominators, Graph graph) {
    *dominators = (Dominators){graph.first, calloc(graph_size(graph), sizeof(DominatorNode))};
    DominatorSearch search = {dominators, 0, calloc(graph_size(graph), sizeof(uint32_t))};
    DataflowProblem problem = {.state_size = sizeof(uint32_t),
                               .context = &search,
                               .start = start,
                               .transfer = transfer,
                               .join = join};
    DataflowSolution solution = {0};
    DataflowStatus status = dominators->nodes && search.by_order
                                ? dataflow_solve(graph, &problem, &solution)
                                : DATAFLOW_NO_MEMORY;
    if (status == DATAFLOW_SOLVED) {
        settle(&search, graph);
        number_tree(&search);
    }
    dataflow_solution_deinit(&solution);
    free(search.by_order);
    return status != DATAFLOW_NO_MEMORY;
}

void dominators_deinit(Dominators *dominators) {
    free(dominators->nodes);
}

DominatedBlocks dominated_blocks(const Dominators *dominators, uint32_t block) {
    const DominatorNode *node = node_of(dominators, block);
    /* In a graph that was too large to solve, a block dominates only itself. */
    return node->size ? (DominatedBlocks){node->start, node->size} : (DominatedBlocks){block, 1};
}
