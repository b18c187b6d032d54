#include "render/flow_graph.h"

#include "analysis/loops/loops.h"
#include "base/map.h"
#include "base/text/path.h"

bool listing_has_flow(const Listing *listing) {
    if (listing->view == STRATA_VIEW_PASSES || listing->view == STRATA_VIEW_REMARKS ||
        listing->blocks.count == 0)
        return false;
    for (size_t i = 0; i < listing->lines.count; i++)
        if (listing->lines.items[i].kind == STRATA_LINE_INSTRUCTION) return true;
    return false;
}

EdgeSense flow_edge_sense(const Block *block, const Edge *edge) {
    if (edge->kind == STRATA_EDGE_CASE) return SENSE_CASE;
    if (edge->kind == STRATA_EDGE_UNWIND) return SENSE_UNWIND;
    bool is_taken = edge->kind == STRATA_EDGE_TAKEN;
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (block->successors[i].kind == (is_taken ? STRATA_EDGE_FALL_THROUGH : STRATA_EDGE_TAKEN))
            return is_taken ? SENSE_TAKEN : SENSE_NOT_TAKEN;
    return SENSE_ALWAYS;
}

const char *edge_sense_name(EdgeSense sense) {
    static const char *const names[] = {"always", "taken", "not taken", "case", "unwind"};
    return names[sense];
}

static uint32_t header_of(const Listing *listing, uint32_t loop) {
    return listing_block_at(listing, listing->loops.items[loop].header);
}

bool flow_edge_repeats(const Listing *listing, const Block *block, const Edge *edge) {
    for (uint32_t loop = block->loop; loop != STRATA_NONE; loop = listing->loops.items[loop].parent)
        if (header_of(listing, loop) == edge->block) return true;
    return false;
}

void flow_append_loop_title(const Listing *listing, const Loop *loop, Buffer *out) {
    const char *role = loop_role_name(loop->role);
    buffer_puts(out, role ? role : "loop");
    const Position *at = strata_listing_position(listing, loop->statement);
    if (at && at->line)
        buffer_printf(out, " %s %.*s:%u", role ? "of" : "at", STR_ARG(path_name(str_of(at->file))),
                      at->line);
}

/* A block's state while the graph is visited in topological order, with back edges left out. */
typedef struct {
    uint32_t waiting;  /* its edges from blocks that are yet to be visited */
    uint32_t last_hot; /* the turn of the latest hot block that leads here; 0 for none */
    uint32_t in_turn;  /* the queue: item N has the block that is visited Nth */
} FlowVisit;

static void count_edges(const Listing *listing, Graph graph, FlowVisit *visits) {
    for (const Block *block = &graph.blocks[graph.first]; block < &graph.blocks[graph.end]; block++)
        for (uint32_t i = 0; i < block->successor_count; i++)
            visits[block->successors[i].block - graph.first].waiting +=
                !flow_edge_repeats(listing, block, &block->successors[i]);
}

static void find_last_hot(const Listing *listing, Graph graph, FlowVisit *visits) {
    uint32_t ready = 0;
    for (uint32_t i = 0; i < graph_size(graph); i++)
        if (visits[i].waiting == 0) visits[ready++].in_turn = i;
    for (uint32_t turn = 0; turn < ready; turn++) {
        const Block *block = &graph.blocks[graph.first + visits[turn].in_turn];
        uint32_t last_hot = block->is_hot ? turn + 1 : visits[visits[turn].in_turn].last_hot;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            if (flow_edge_repeats(listing, block, &block->successors[i])) continue;
            uint32_t next = block->successors[i].block - graph.first;
            visits[next].last_hot = MAX(visits[next].last_hot, last_hot);
            // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each block gets ready once
            if (--visits[next].waiting == 0) visits[ready++].in_turn = next;
        }
    }
}

/* Cold blocks share a box if the same hot block is the last before them. Every edge between boxes
 * then still leads forward, so folding makes no cycle that the code lacks. */
static bool fold_cold_blocks(FlowGraph *flow, const Listing *listing, FlowVisit *visits) {
    Graph graph = flow->graph;
    find_last_hot(listing, graph, visits);
    Map firsts = {0};
    bool has_memory = true;
    for (uint32_t i = 0; i < graph_size(graph); i++) {
        const Block *block = &graph.blocks[graph.first + i];
        if (block->is_hot || flow->blocks[i].is_padding) continue;
        uint32_t loop = block->loop;
        while (loop != STRATA_NONE && !graph.blocks[header_of(listing, loop)].is_hot)
            loop = listing->loops.items[loop].parent;
        bool is_new;
        MapValue *first = map_insert(&firsts, (uint64_t)loop << 32 | visits[i].last_hot, &is_new);
        if (!(has_memory = first)) break;
        if (is_new) first->number = graph.first + i;
        flow->blocks[i] = (FlowBlock){.fold = (uint32_t)first->number, .fold_loop = loop};
    }
    map_deinit(&firsts);
    return has_memory;
}

static bool shows_nothing(const Listing *listing, const Block *block) {
    for (uint32_t line = block->first_line; line < block_end(block); line++)
        if (flow_shows_line(&listing->lines.items[line])) return false;
    return true;
}

bool flow_graph_init(FlowGraph *flow, const Listing *listing, Graph graph) {
    *flow = (FlowGraph){graph, calloc(graph_size(graph) + 1, sizeof *flow->blocks)};
    FlowVisit *visits = calloc(graph_size(graph) + 1, sizeof *visits);
    bool has_memory = flow->blocks && visits, has_hot = false;
    if (has_memory) count_edges(listing, graph, visits);
    for (uint32_t i = 0; has_memory && i < graph_size(graph); i++) {
        const Block *block = &graph.blocks[graph.first + i];
        bool is_reached = visits[i].waiting || block->loop != STRATA_NONE;
        flow->blocks[i] =
            (FlowBlock){!is_reached && shows_nothing(listing, block), STRATA_NONE, STRATA_NONE};
        has_hot |= block->is_hot;
    }
    if (has_hot) has_memory = fold_cold_blocks(flow, listing, visits);
    free(visits);
    return has_memory;
}

void flow_graph_deinit(FlowGraph *flow) {
    free(flow->blocks);
}
