#include "analysis/jump_tables.h"

/* Many jumps through one large table would otherwise take their product in memory. */
#define MAX_TABLE_EDGES ((size_t)1 << 22)
/* Of the labels and directives between a table's label, or the jump through it, and its entries. */
#define MAX_LINES_BEFORE_TABLE 64

/* The first line from `line` on that is data or an instruction, if that is near. */
static uint32_t skip_to_content(const Listing *listing, const FunctionExtent *function,
                                uint32_t line) {
    const Line *lines = listing->lines.items;
    uint32_t end = MIN(line + MAX_LINES_BEFORE_TABLE, function->end_line);
    while (line < end && lines[line].kind != STRATA_LINE_DATA && !line_is_counted(&lines[line]))
        line++;
    return line;
}

/* The code that a line of a jump table leads to; STRATA_NONE for any other line. */
static uint32_t entry_target(const Listing *listing, const FunctionExtent *function,
                             uint32_t line) {
    if (line >= function->end_line) return STRATA_NONE;
    const Line *entry = &listing->lines.items[line];
    if (entry->kind != STRATA_LINE_DATA) return STRATA_NONE;
    const Link *link =
        strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, line));
    if (!link || link->line != line || !extent_has_code_at(function, link->definition_line))
        return STRATA_NONE;
    /* In `.L5-.L4`, the second is only what the entry is measured from. */
    bool is_origin = str_contains(str_take(listing_text(listing, entry), link->offset), "-");
    return is_origin ? STRATA_NONE : link->definition_line;
}

/* The first entry of the table that starts at or just after a line, or STRATA_NONE. */
static uint32_t table_at(const Listing *listing, const FunctionExtent *function, uint32_t line) {
    if (line >= function->end_line) return STRATA_NONE;
    line = skip_to_content(listing, function, line);
    return entry_target(listing, function, line) == STRATA_NONE ? STRATA_NONE : line;
}

static void add_cases(GraphBuilder *builder, const Listing *listing, const FunctionExtent *function,
                      uint32_t jump, uint32_t table) {
    if (builder->branches.count > MAX_TABLE_EDGES) return;
    for (uint32_t target; (target = entry_target(listing, function, table)) != STRATA_NONE; table++)
        graph_add_branch(builder, (Branch){jump, target, STRATA_EDGE_CASE});
}

void add_jump_tables(GraphBuilder *builder, const Listing *listing,
                     const FunctionExtent *function) {
    size_t next = listing_first_link_from(listing, 0, function->first_line);
    uint32_t last = STRATA_NONE;
    for (uint32_t i = function->first_line; i < function->code_end; i++) {
        const Line *line = &listing->lines.items[i];
        for (; next < listing->links.count && listing->links.items[next].line == i; next++) {
            uint32_t table =
                table_at(listing, function, listing->links.items[next].definition_line);
            if (table != STRATA_NONE && line->kind == STRATA_LINE_INSTRUCTION) last = table;
        }
        if ((line->flow != FLOW_JUMP && line->flow != FLOW_BRANCH) ||
            !(line->traits & TRAIT_INDIRECT) || line->callee != STRATA_NONE ||
            graph_has_mark(builder, i, GRAPH_HAS_BRANCH))
            continue;
        uint32_t table = table_at(listing, function, i + 1);
        add_cases(builder, listing, function, i, table < function->code_end ? table : last);
    }
}
