/* Cuts marked lines into blocks, and gathers the edges of each. */
#include "analysis/graph.h"

void graph_builder_init(GraphBuilder *builder, uint32_t first_line, uint32_t end_line) {
    *builder = (GraphBuilder){first_line, end_line, .marks = calloc(end_line - first_line + 1, 1)};
    builder->failed = !builder->marks;
    graph_mark(builder, first_line, GRAPH_STARTS_BLOCK);
}

void graph_builder_deinit(GraphBuilder *builder) {
    free(builder->marks);
    array_deinit(&builder->branches);
}

static bool has_line(const GraphBuilder *builder, uint32_t line) {
    return builder->marks && line >= builder->first_line && line < builder->end_line;
}

void graph_mark(GraphBuilder *builder, uint32_t line, unsigned marks) {
    if (has_line(builder, line)) builder->marks[line - builder->first_line] |= (uint8_t)marks;
}

bool graph_has_mark(const GraphBuilder *builder, uint32_t line, unsigned marks) {
    return has_line(builder, line) && builder->marks[line - builder->first_line] & marks;
}

void graph_add_branch(GraphBuilder *builder, Branch branch) {
    if (!has_line(builder, branch.from) || !has_line(builder, branch.to)) return;
    graph_mark(builder, branch.from, GRAPH_HAS_BRANCH);
    graph_mark(builder, branch.to, GRAPH_STARTS_BLOCK | GRAPH_IS_TARGET);
    builder->failed |= !array_push(&builder->branches, branch);
}

/* A block while its edges are being gathered. */
typedef struct {
    size_t first; /* in the array of all the edges */
    uint32_t room;
    uint32_t last_predecessor; /* plus 1, to drop a second edge from the same block */
    bool stops;
} EdgeList;

/* Fills `block_of` with the block of each line, counted from the graph's first. */
static bool cut_blocks(const GraphBuilder *builder, BlockArray *blocks, uint32_t *block_of) {
    size_t first = blocks->count;
    for (uint32_t i = 0; i < builder->end_line - builder->first_line; i++) {
        Block next = {.first_line = builder->first_line + i, .loop = STRATA_NONE};
        if (builder->marks[i] & GRAPH_STARTS_BLOCK && !array_push(blocks, next)) return false;
        array_last(blocks)->line_count++;
        if (builder->marks[i] & GRAPH_UNKNOWN_TARGETS)
            array_last(blocks)->has_unknown_successors = true;
        block_of[i] = (uint32_t)(blocks->count - 1 - first);
    }
    return true;
}

/* Returns one array, with room in each list for the block's branches and a fall-through. */
static Edge *make_room(const GraphBuilder *builder, const uint32_t *block_of, EdgeList *lists,
                       uint32_t count, Arena *arena) {
    for (size_t i = 0; i < builder->branches.count; i++)
        lists[block_of[builder->branches.items[i].from - builder->first_line]].room++;
    for (uint32_t i = 0; i < count; i++) lists[i + 1].first = lists[i].first + lists[i].room + 1;
    return arena_allocate(arena, lists[count].first, sizeof(Edge), _Alignof(Edge));
}

static void drop_repeated_edges(Graph graph, EdgeList *lists, uint32_t from, Edge *edges) {
    Block *block = &graph.blocks[graph.first + from];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        EdgeList *target = &lists[edges[i].block - graph.first];
        if (target->last_predecessor != from + 1) edges[kept++] = edges[i];
        target->last_predecessor = from + 1;
    }
    block->successors = edges;
    block->successor_count = kept;
}

static void add_edges(const GraphBuilder *builder, const uint32_t *block_of, EdgeList *lists,
                      Graph graph, Edge *edges) {
    Block *blocks = graph.blocks + graph.first;
    for (size_t i = 0; i < builder->branches.count; i++) {
        Branch branch = builder->branches.items[i];
        uint32_t from = block_of[branch.from - builder->first_line];
        edges[lists[from].first + blocks[from].successor_count++] =
            (Edge){graph.first + block_of[branch.to - builder->first_line], branch.kind};
    }
    for (uint32_t i = 0; i < builder->end_line - builder->first_line; i++)
        if (builder->marks[i] & GRAPH_STOPS) lists[block_of[i]].stops = true;
    for (uint32_t i = 0; i < graph_size(graph); i++) {
        if (!lists[i].stops && i + 1 < graph_size(graph))
            edges[lists[i].first + blocks[i].successor_count++] =
                (Edge){graph.first + i + 1, STRATA_EDGE_FALL_THROUGH};
        drop_repeated_edges(graph, lists, i, edges + lists[i].first);
    }
}

bool graph_build(const GraphBuilder *builder, BlockArray *blocks, Arena *arena, Graph *graph) {
    uint32_t first = (uint32_t)blocks->count;
    uint32_t *block_of = calloc(builder->end_line - builder->first_line + 1, sizeof *block_of);
    bool is_cut = block_of && !builder->failed && cut_blocks(builder, blocks, block_of);
    *graph = (Graph){blocks->items, first, (uint32_t)blocks->count};
    EdgeList *lists = is_cut ? calloc(graph_size(*graph) + 1, sizeof *lists) : NULL;
    Edge *edges = lists ? make_room(builder, block_of, lists, graph_size(*graph), arena) : NULL;
    if (edges) add_edges(builder, block_of, lists, *graph, edges);
    free(block_of);
    free(lists);
    return edges != NULL;
}
