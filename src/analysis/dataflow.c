/* A worklist in reverse postorder, which settles most problems in a few passes over the graph. */
#include "analysis/dataflow.h"

/* The bounds on a problem. Compiled code needs about as many passes as its loops nest deep. */
#define MAX_STATE_BYTES (2 * GIB)
#define MAX_PASSES 64
#define SPARE_WORK ((size_t)1 << 16)

/* Blocks are numbered from the graph's first here. */
typedef struct {
    uint32_t order;             /* its turn among the blocks that wait */
    uint32_t first_edge;        /* backward, in `incoming` */
    uint32_t parent, next_edge; /* in the search that finds the order */
    uint32_t slot;              /* of its state, once it is reached */
    bool is_ordered, is_reached, is_waiting;
} FlowNode;

typedef struct {
    uint32_t from;
    Edge edge;
} IncomingEdge;

typedef struct {
    Graph graph;
    const DataflowProblem *problem;
    const DataflowSolution *solution;
    FlowNode *nodes;            /* and one past the last */
    uint32_t *in_order;         /* the blocks, by their `order` */
    IncomingEdge *incoming;     /* backward only */
    ARRAY(uint64_t) heap;       /* the blocks that wait, each a rank above an order; least first */
    ARRAY(uint32_t) free_slots; /* these two are used only if blocks run once */
    uint32_t slot_count;
    char *state, *edge_state;
    size_t work_left;
    DataflowStatus status;
} FlowSolver;

static const Block *block_at(const FlowSolver *solver, uint32_t block) {
    return &solver->graph.blocks[solver->graph.first + block];
}

static void *state_of(const FlowSolver *solver, const FlowNode *node) {
    return solver->solution->states + node->slot * solver->problem->state_size;
}

/* Gives a block room for its state, and returns that. */
static void *reach(FlowSolver *solver, FlowNode *node) {
    if (!solver->problem->runs_blocks_once) node->slot = (uint32_t)(node - solver->nodes);
    else if (!solver->free_slots.count) node->slot = solver->slot_count++;
    else node->slot = solver->free_slots.items[--solver->free_slots.count];
    node->is_reached = true;
    return state_of(solver, node);
}

/* Numbers the blocks that a depth-first search newly reaches, from `done` on, in postorder. */
static uint32_t number_from(FlowSolver *solver, uint32_t root, uint32_t done) {
    FlowNode *nodes = solver->nodes;
    nodes[root].is_ordered = true;
    nodes[root].parent = STRATA_NONE;
    for (uint32_t at = root; at != STRATA_NONE;) {
        const Block *block = block_at(solver, at);
        if (nodes[at].next_edge == block->successor_count) {
            nodes[at].order = done++;
            at = nodes[at].parent;
            continue;
        }
        uint32_t next = block->successors[nodes[at].next_edge++].block - solver->graph.first;
        if (nodes[next].is_ordered) continue;
        nodes[next].is_ordered = true;
        nodes[next].parent = at;
        at = next;
    }
    return done;
}

static void order_blocks(FlowSolver *solver) {
    uint32_t count = graph_size(solver->graph), done = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!solver->nodes[i].is_ordered) done = number_from(solver, i, done);
    for (uint32_t i = 0; i < count; i++) {
        FlowNode *node = &solver->nodes[i];
        if (!solver->problem->is_backward) node->order = count - 1 - node->order;
        solver->in_order[node->order] = i;
    }
}

/* A counting sort of the edges by the block that they go to. */
static void reverse_edges(FlowSolver *solver) {
    Graph graph = solver->graph;
    for (uint32_t i = graph.first; i < graph.end; i++)
        for (uint32_t e = 0; e < graph.blocks[i].successor_count; e++)
            solver->nodes[graph.blocks[i].successors[e].block - graph.first].first_edge++;
    for (uint32_t i = 0; i < graph_size(graph); i++)
        solver->nodes[i + 1].first_edge += solver->nodes[i].first_edge;
    for (uint32_t i = graph.first; i < graph.end; i++) {
        for (uint32_t e = 0; e < graph.blocks[i].successor_count; e++) {
            Edge edge = graph.blocks[i].successors[e];
            solver->incoming[--solver->nodes[edge.block - graph.first].first_edge] =
                (IncomingEdge){i, edge};
        }
    }
}

/* A block whose rank has fallen is in the heap twice, and runs at the earlier turn. */
static void add_waiting(FlowSolver *solver, uint32_t block, const void *state) {
    FlowNode *node = &solver->nodes[block];
    if (node->is_waiting && !solver->problem->rank) return;
    node->is_waiting = true;
    uint64_t key = node->order;
    if (solver->problem->rank) key |= (uint64_t)solver->problem->rank(state) << 32;
    if (!array_push(&solver->heap, key)) {
        solver->status = DATAFLOW_NO_MEMORY;
        return;
    }
    uint64_t *heap = solver->heap.items;
    size_t at = solver->heap.count - 1;
    for (; at && heap[(at - 1) / 2] > key; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static uint32_t take_waiting(FlowSolver *solver) {
    uint64_t *heap = solver->heap.items, least = heap[0], last = heap[--solver->heap.count];
    size_t at = 0, count = solver->heap.count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= last) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return solver->in_order[(uint32_t)least];
}

/* Carries the current state along the edge that leaves `from`, to the block at `end` of it. */
static void pass_along(FlowSolver *solver, uint32_t from, Edge edge, uint32_t end, bool is_last) {
    const DataflowProblem *problem = solver->problem;
    FlowNode *node = &solver->nodes[end - solver->graph.first];
    if (problem->runs_blocks_once && node->is_reached && !node->is_waiting) return;
    char *state = solver->state;
    if (problem->follow) {
        if (!is_last) state = memcpy(solver->edge_state, state, problem->state_size);
        problem->follow(problem->context, from, edge, state);
    }
    if (!node->is_reached) memcpy(reach(solver, node), state, problem->state_size);
    else if (!problem->join(problem->context, end, state_of(solver, node), state)) return;
    add_waiting(solver, end - solver->graph.first, state_of(solver, node));
}

static void run_block(FlowSolver *solver, uint32_t block) {
    const DataflowProblem *problem = solver->problem;
    const Block *lines = block_at(solver, block);
    const FlowNode *node = &solver->nodes[block];
    uint32_t index = solver->graph.first + block;
    uint32_t edge_count =
        problem->is_backward ? node[1].first_edge - node->first_edge : lines->successor_count;
    size_t work = (size_t)lines->line_count + edge_count;
    if (work > solver->work_left) {
        solver->status = DATAFLOW_TOO_LARGE;
        return;
    }
    solver->work_left -= work;
    memcpy(solver->state, state_of(solver, node), problem->state_size);
    if (problem->runs_blocks_once && !array_push(&solver->free_slots, node->slot))
        solver->status = DATAFLOW_NO_MEMORY;
    problem->transfer(problem->context, index, solver->state);
    for (uint32_t i = 0; i < edge_count; i++) {
        if (problem->is_backward) {
            IncomingEdge incoming = solver->incoming[node->first_edge + i];
            pass_along(solver, incoming.from, incoming.edge, incoming.from, i + 1 == edge_count);
        } else {
            pass_along(solver, index, lines->successors[i], lines->successors[i].block,
                       i + 1 == edge_count);
        }
    }
}

static void start_at(FlowSolver *solver, uint32_t block) {
    const DataflowProblem *problem = solver->problem;
    uint32_t index = solver->graph.first + block;
    void *state = memset(reach(solver, &solver->nodes[block]), 0, problem->state_size);
    problem->start(problem->context, index, state);
    add_waiting(solver, block, state);
}

static void run_waiting(FlowSolver *solver) {
    while (solver->heap.count && solver->status == DATAFLOW_SOLVED) {
        uint32_t block = take_waiting(solver);
        if (!solver->nodes[block].is_waiting) continue;
        solver->nodes[block].is_waiting = false;
        run_block(solver, block);
    }
}

static void solve(FlowSolver *solver) {
    uint32_t count = graph_size(solver->graph);
    bool is_backward = solver->problem->is_backward;
    order_blocks(solver);
    if (is_backward) reverse_edges(solver);
    for (uint32_t i = 0; is_backward && i < count; i++)
        if (block_at(solver, i)->successor_count == 0) start_at(solver, i);
    run_waiting(solver);
    for (uint32_t i = 0; i < count && solver->status == DATAFLOW_SOLVED; i++) {
        uint32_t block = is_backward ? solver->in_order[i] : i;
        if (!solver->nodes[block].is_reached) start_at(solver, block);
        run_waiting(solver);
    }
}

DataflowStatus dataflow_solve(Graph graph, const DataflowProblem *problem,
                              DataflowSolution *solution) {
    size_t count = graph_size(graph), size = problem->state_size, lines = 0, edges = 0;
    *solution = (DataflowSolution){.state_size = size, .first_block = graph.first};
    if (count + 2 > MAX_STATE_BYTES / size) return DATAFLOW_TOO_LARGE;
    for (uint32_t i = graph.first; i < graph.end; i++) {
        lines += graph.blocks[i].line_count;
        edges += graph.blocks[i].successor_count;
    }
    solution->states = malloc((count + 2) * size);
    FlowSolver solver = {
        graph,
        problem,
        solution,
        .nodes = calloc(count + 1, sizeof *solver.nodes),
        .in_order = calloc(count + 1, sizeof *solver.in_order),
        .incoming = problem->is_backward ? calloc(edges + 1, sizeof *solver.incoming) : NULL,
        .work_left = MAX_PASSES * (lines + edges) + SPARE_WORK,
    };
    if (solution->states && solver.nodes && solver.in_order &&
        (solver.incoming || !problem->is_backward)) {
        solver.state = solution->states + count * size;
        solver.edge_state = solver.state + size;
        solve(&solver);
    } else {
        solver.status = DATAFLOW_NO_MEMORY;
    }
    free(solver.nodes);
    free(solver.in_order);
    free(solver.incoming);
    array_deinit(&solver.heap);
    array_deinit(&solver.free_slots);
    return solver.status;
}

void dataflow_solution_deinit(DataflowSolution *solution) {
    free(solution->states);
    solution->states = NULL;
}
