/* Runs the passes over each function of a listing. */
#include "analysis/analysis.h"

#include "analysis/passes.h"

static bool analyze_function(Listing *listing, const FunctionExtent *function) {
    Graph graph;
    size_t first_loop = listing->loops.count;
    if (!find_blocks(listing, function, &graph) || !find_loops(listing, graph)) return false;
    find_scalar_idioms(listing, function);
    summarize_function(listing, function, graph, first_loop);
    return explain_constants(listing, function) && !listing->arena.failed;
}

bool listing_analyze(Listing *listing, Error *error) {
    size_t note_count = listing->notes.count;
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        bool has_code = listing->sections.items[i].kind != STRATA_SECTION_TEXT &&
                        function.first_line < function.code_end;
        if (has_code && !analyze_function(listing, &function)) return FAIL_NO_MEMORY(error);
    }
    if (!place_remarks(listing)) return FAIL_NO_MEMORY(error);
    if (listing->notes.count > note_count) listing_sort_notes(listing);
    return !listing->arena.failed || FAIL_NO_MEMORY(error);
}
