/* Runs the passes over each function of a listing. */
#include "analysis/analysis.h"

#include "analysis/passes.h"
#include "listing/remarks.h"

const Convention *analyzer_convention(Analyzer *analyzer) {
    if (!analyzer->has_convention)
        analyzer->has_convention = convention_init(&analyzer->convention, analyzer->listing->syntax,
                                                   analyzer->listing->platform);
    return analyzer->has_convention ? &analyzer->convention : NULL;
}

static bool analyze_function(Analyzer *analyzer, const FunctionExtent *function) {
    Listing *listing = analyzer->listing;
    Graph graph;
    size_t first_loop = listing->loops.count;
    if (!find_blocks(analyzer, function, &graph) || !find_loops(listing, graph)) return false;
    find_scalar_idioms(listing, function);
    summarize_function(listing, function, graph, first_loop);
    return analyze_loops(analyzer, function, graph, first_loop) &&
           explain_constants(listing, function) && !listing->arena.failed;
}

bool listing_analyze(Listing *listing, Error *error) {
    Analyzer analyzer = {.listing = listing};
    size_t note_count = listing->notes.count;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < listing->sections.count;
         i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        if (listing->sections.items[i].kind != STRATA_SECTION_TEXT &&
            function.first_line < function.code_end)
            has_memory = analyze_function(&analyzer, &function);
    }
    convention_deinit(&analyzer.convention);
    map_deinit(&analyzer.noreturn_names);
    buffer_deinit(&analyzer.scratch);
    scope_tree_deinit(&analyzer.scopes);
    array_deinit(&listing->remarks);
    if (!has_memory) return FAIL_NO_MEMORY(error);
    if (listing->notes.count > note_count) listing_sort_notes(listing);
    return !listing->arena.failed || FAIL_NO_MEMORY(error);
}
