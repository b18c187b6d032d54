/* Runs the analysis of loops over one function. */
#include "analysis/loops/function.h"

#include "analysis/passes.h"
#include "listing/remarks.h"

LoopLines loop_lines(const FunctionLoops *loops, uint32_t loop) {
    uint32_t block = details_of(loops, loop)->first_block;
    return (LoopLines){loops, block, loops->graph.blocks[block].first_line, NULL};
}

bool loop_lines_next(LoopLines *own) {
    const Block *blocks = own->loops->graph.blocks;
    while (own->next == block_end(&blocks[own->block])) {
        own->block = next_own_block(own->loops, own->block);
        if (own->block == STRATA_NONE) return false;
        own->next = blocks[own->block].first_line;
    }
    own->line = &own->loops->listing->lines.items[own->next++];
    return true;
}

bool loop_line_decides(const LoopLines *own) {
    const Line *line = own->line;
    bool jumps =
        line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP || line->target != STRATA_NONE;
    return jumps && own->loops->graph.blocks[own->block].successor_count > 1;
}

bool loop_holds(const Listing *listing, uint32_t outer, uint32_t inner) {
    while (inner != STRATA_NONE && inner > outer) inner = listing->loops.items[inner].parent;
    return inner == outer;
}

static bool link_loops(FunctionLoops *loops) {
    Graph graph = loops->graph;
    loops->details = calloc(loops->end - loops->first + 1, sizeof *loops->details);
    loops->next_block = calloc(graph_size(graph), sizeof *loops->next_block);
    if (!loops->details || !loops->next_block) return false;
    for (uint32_t i = loops->first; i < loops->end; i++)
        *details_of(loops, i) = (LoopDetails){STRATA_NONE, STRATA_NONE, STRATA_NONE,
                                              STRATA_NONE, STRATA_NONE, .vector_bits = 0};
    for (uint32_t i = loops->end; i-- > loops->first;) {
        uint32_t parent = loops->listing->loops.items[i].parent;
        if (parent == STRATA_NONE) continue;
        details_of(loops, i)->next_child = details_of(loops, parent)->first_child;
        details_of(loops, parent)->first_child = i;
    }
    for (uint32_t i = graph.end; i-- > graph.first;) {
        if (graph.blocks[i].loop == STRATA_NONE) continue;
        LoopDetails *details = details_of(loops, graph.blocks[i].loop);
        loops->next_block[i - graph.first] = details->first_block;
        details->first_block = i;
    }
    return true;
}

/* Remarks come in the order of their functions. */
static size_t remarks_from(const Listing *listing, size_t start, uint32_t section) {
    while (start < listing->remarks.count && listing->remarks.items[start].section < section)
        start++;
    return start;
}

bool analyze_loops(Analyzer *analyzer, const FunctionExtent *function, Graph graph,
                   size_t first_loop) {
    Listing *listing = analyzer->listing;
    size_t first_remark = remarks_from(listing, analyzer->next_remark, function->section);
    size_t end_remark = analyzer->next_remark =
        remarks_from(listing, first_remark, function->end_section);
    if (first_loop == listing->loops.count && first_remark == end_remark) return true;

    FunctionLoops loops = {listing,
                           function,
                           graph,
                           (uint32_t)first_loop,
                           (uint32_t)listing->loops.count,
                           .scopes = &analyzer->scopes};
    bool whole = scope_tree_begin(loops.scopes, listing) && link_loops(&loops);
    if (whole) find_loop_kinds(&loops);
    whole = whole && find_loop_statements(&loops) && find_loop_roles(&loops) &&
            place_verdicts(&loops, first_remark, end_remark) && !loops.scopes->arena.failed;
    free(loops.details);
    free(loops.next_block);
    map_deinit(&loops.first_of_scope);
    return whole;
}
