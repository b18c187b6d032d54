/* Tells the graph builder what a function's lines do to the flow of control. */
#include "analysis/jump_tables.h"
#include "analysis/noreturn.h"
#include "analysis/passes.h"

static void add_branches(GraphBuilder *builder, const BranchArray *branches) {
    for (size_t i = branches_first_from(branches, builder->first_line);
         i < branches->count && branches->items[i].from < builder->end_line; i++)
        graph_add_branch(builder, branches->items[i]);
}

/* In an intermediate language, the producer has said where each block starts. */
static void mark_stated_blocks(GraphBuilder *builder, const Listing *listing) {
    for (uint32_t i = builder->first_line; i < builder->end_line; i++) {
        uint8_t flags = listing->lines.items[i].flags;
        if (flags & LINE_UNKNOWN_TARGETS) graph_mark(builder, i, GRAPH_UNKNOWN_TARGETS);
        if (!(flags & LINE_STARTS_BLOCK)) continue;
        graph_mark(builder, i, GRAPH_STARTS_BLOCK);
        if (!(flags & LINE_FALLEN_INTO)) graph_mark(builder, i - 1, GRAPH_STOPS);
    }
}

/* A label whose address is taken may be jumped to, and one section does not run into the next. */
static void mark_entries(GraphBuilder *builder, const Listing *listing,
                         const FunctionExtent *function) {
    for (size_t i = listing_first_link_from(listing, 0, function->first_line);
         i < listing->links.count && listing->links.items[i].line < function->end_line; i++)
        graph_mark(builder, listing->links.items[i].definition_line, GRAPH_STARTS_BLOCK);
    for (uint32_t i = function->section; i < function->end_section; i++) {
        graph_mark(builder, listing->sections.items[i].first_line, GRAPH_STARTS_BLOCK);
        graph_mark(builder, listing->sections.items[i].first_line - 1, GRAPH_STOPS);
    }
}

/* Comments and directives after a jump stay in its block. */
static void mark_transfers(GraphBuilder *builder, const Listing *listing) {
    bool has_ended = false;
    for (uint32_t i = builder->first_line; i < builder->end_line; i++) {
        const Line *line = &listing->lines.items[i];
        if (has_ended && line->kind <= STRATA_LINE_DATA) graph_mark(builder, i, GRAPH_STARTS_BLOCK);
        if (graph_has_mark(builder, i, GRAPH_STARTS_BLOCK)) has_ended = false;
        if (!line_continues(line)) graph_mark(builder, i, GRAPH_STOPS);
        has_ended |= line->flow > FLOW_CALL || !line_continues(line);
    }
}

/* The padding and data that follow a jump are never run, so they don't lead to the code below. */
static void mark_gaps(GraphBuilder *builder, const Listing *listing) {
    bool is_gap = false, has_filler = false;
    for (uint32_t i = builder->first_line; i < builder->end_line; i++) {
        const Line *line = &listing->lines.items[i];
        if (graph_has_mark(builder, i, GRAPH_STARTS_BLOCK)) has_filler = false;
        if (graph_has_mark(builder, i, GRAPH_IS_TARGET)) is_gap = false;
        if (line->flags & LINE_PADDING || line->kind == STRATA_LINE_DATA) has_filler = true;
        else if (line->kind == STRATA_LINE_INSTRUCTION) is_gap = !line_continues(line);
        if (is_gap && has_filler && graph_has_mark(builder, i + 1, GRAPH_STARTS_BLOCK))
            graph_mark(builder, i, GRAPH_STOPS);
    }
}

/* A jump that names neither a line nor a function has unknown targets. If it is a machine's
 * indirect jump, it may well be a tail call, and counts as one. */
static void mark_unknown_jumps(GraphBuilder *builder, Listing *listing) {
    for (uint32_t i = builder->first_line; i < builder->end_line; i++) {
        Line *line = &listing->lines.items[i];
        bool jumps = line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP;
        /* .NET's `switch` has its cases on the lines that follow. */
        bool is_switch = listing->syntax == STRATA_SYNTAX_CIL && line->flow == FLOW_BRANCH;
        bool has_unlisted_cases = line->flags & LINE_UNKNOWN_TARGETS;
        if (has_unlisted_cases) graph_mark(builder, i, GRAPH_UNKNOWN_TARGETS);
        if (!jumps || is_switch || has_unlisted_cases || line->callee != STRATA_NONE ||
            graph_has_mark(builder, i, GRAPH_HAS_BRANCH))
            continue;
        graph_mark(builder, i, GRAPH_UNKNOWN_TARGETS);
        if (line->flags & LINE_MACHINE && line->traits & TRAIT_INDIRECT) line->flags |= LINE_CALLS;
    }
}

/* With no tables for the language, nothing is known of where any line leads. */
static void mark_all_unknown(GraphBuilder *builder, const Listing *listing) {
    mark_transfers(builder, listing);
    for (uint32_t i = builder->first_line; i < builder->end_line; i++)
        graph_mark(builder, i, GRAPH_STOPS | GRAPH_UNKNOWN_TARGETS);
}

static void mark_instructions(GraphBuilder *builder, Analyzer *analyzer,
                              const FunctionExtent *function) {
    Listing *listing = analyzer->listing;
    builder->failed |= !mark_noreturn_calls(analyzer, function);
    add_branches(builder, &listing->table_cases);
    mark_entries(builder, listing, function);
    mark_transfers(builder, listing);
    add_jump_tables(builder, analyzer, function);
    mark_gaps(builder, listing);
    mark_unknown_jumps(builder, listing);
}

bool find_blocks(Analyzer *analyzer, const FunctionExtent *function, Graph *graph) {
    Listing *listing = analyzer->listing;
    GraphBuilder builder;
    graph_builder_init(&builder, function->first_line, function->code_end);
    add_branches(&builder, &listing->branches);
    if (listing->lines.items[function->first_line].flags & LINE_STARTS_BLOCK)
        mark_stated_blocks(&builder, listing);
    else if (listing->syntax == STRATA_SYNTAX_GENERIC || listing->syntax == STRATA_SYNTAX_LLVM)
        mark_all_unknown(&builder, listing);
    else mark_instructions(&builder, analyzer, function);
    bool built = graph_build(&builder, &listing->blocks, &listing->arena, graph);
    graph_builder_deinit(&builder);
    return built;
}
