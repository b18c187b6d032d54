/* Cuts a function into blocks, and finds where each may go next. */
#include "listing/draft.h"

/* Many jumps through one large table would otherwise take their product in memory. */
#define MAX_TABLE_EDGES ((size_t)1 << 22)
/* Of the labels and directives between a table's label, or the jump through it, and its entries. */
#define MAX_LINES_BEFORE_TABLE 64

typedef struct {
    Draft *draft;
    Listing *listing;
    Extent extent; /* less the data sections at its end */
    uint32_t data_end;
    FlowGraph *graph;
    uint32_t *block_of; /* for each line */
    /* The labels of the jump tables whose address has been taken, and not yet jumped through. */
    ARRAY(uint32_t) tables;
    uint32_t last_table;
    size_t next_section;
} FlowFinder;

static bool falls_through(const Line *line) {
    return line->flags & LINE_NEVER_RETURNS ? line->traits & TRAIT_CONDITIONAL
                                            : line_falls_through(line);
}

static bool transfers_control(const Line *line) {
    return line->flow > FLOW_CALL || !falls_through(line);
}

/* In LLVM IR a terminator may take several lines, and only a label starts a block. */
static bool has_explicit_blocks(const FlowFinder *finder) {
    return finder->listing->syntax == STRATA_SYNTAX_LLVM;
}

static bool is_code(const FlowFinder *finder, uint32_t line) {
    return line >= finder->extent.first_line && line < finder->extent.end_line;
}

static uint32_t *block_slot(const FlowFinder *finder, uint32_t line) {
    return &finder->block_of[line - finder->extent.first_line];
}

static void add_blocks(FlowFinder *finder) {
    Listing *listing = finder->listing;
    for (size_t i = finder->extent.first_link; i < listing->links.count; i++) {
        uint32_t definition = listing->links.items[i].definition_line;
        if (is_code(finder, definition)) *block_slot(finder, definition) = true;
    }
    for (size_t i = finder->draft->first_section; i < listing->sections.count; i++) {
        uint32_t first = listing->sections.items[i].first_line;
        if (is_code(finder, first)) *block_slot(finder, first) = true;
    }

    bool ended = true;
    for (uint32_t i = finder->extent.first_line; i < finder->extent.end_line; i++) {
        const Line *line = &listing->lines.items[i];
        bool is_label = line->kind == STRATA_LINE_LABEL;
        bool starts =
            *block_slot(finder, i) || i == finder->extent.first_line ||
            (has_explicit_blocks(finder) ? is_label : ended && line->kind <= STRATA_LINE_DATA);
        if (starts) {
            if (!draft_push(finder->draft, &listing->blocks, (Block){i, 0, STRATA_NONE})) return;
            finder->graph->block_count++;
            ended = false;
        }
        array_last(&listing->blocks)->line_count++;
        *block_slot(finder, i) = finder->graph->block_count - 1;
        ended |= transfers_control(line);
    }
}

static void add_edge(FlowFinder *finder, uint32_t line) {
    if (is_code(finder, line))
        draft_push(finder->draft, &finder->graph->edges, *block_slot(finder, line));
}

/* The first of the function's own links that is on or after a line. */
static size_t first_link_at(const FlowFinder *finder, uint32_t line) {
    return listing_first_link_from(finder->listing, finder->extent.first_link, line);
}

/* The first line from `line` on that is data or an instruction, if that is near. */
static uint32_t skip_to_content(const FlowFinder *finder, uint32_t line) {
    const Line *lines = finder->listing->lines.items;
    uint32_t end = MIN(line + MAX_LINES_BEFORE_TABLE, finder->data_end);
    while (line < end && lines[line].kind != STRATA_LINE_DATA &&
           lines[line].kind != STRATA_LINE_INSTRUCTION)
        line++;
    return line;
}

/* Whether the data at `line` is a jump table. If so, and if asked, adds an edge for each entry. */
static bool follow_table(FlowFinder *finder, uint32_t line, bool add_edges) {
    const Listing *listing = finder->listing;
    uint32_t first = skip_to_content(finder, line);
    for (line = first; line < finder->data_end; line++) {
        const Line *entry = &listing->lines.items[line];
        const Link *link = strata_listing_link(listing, (uint32_t)first_link_at(finder, line));
        if (entry->kind != STRATA_LINE_DATA || !link || link->line != line ||
            !is_code(finder, link->definition_line))
            break;
        /* In `.L5-.L4`, the second is only what the entry is measured from. */
        if (str_contains(str_take(listing_text(listing, entry), link->offset), "-")) break;
        if (!add_edges) return true;
        add_edge(finder, link->definition_line);
    }
    return line > first;
}

/* The table either follows the jump, or is the one whose address was taken last. */
static void follow_indirect_jump(FlowFinder *finder, uint32_t index) {
    if (finder->graph->edges.count > MAX_TABLE_EDGES) return;
    uint32_t first = skip_to_content(finder, index + 1);
    if (finder->tables.count) finder->last_table = finder->tables.items[--finder->tables.count];
    if (is_code(finder, first) && follow_table(finder, first, true)) return;
    if (finder->last_table != STRATA_NONE) follow_table(finder, finder->last_table, true);
    else finder->listing->lines.items[index].flags |= LINE_CALLS;
}

static void add_line_edges(FlowFinder *finder, uint32_t index, size_t *next_link) {
    Listing *listing = finder->listing;
    Line *line = &listing->lines.items[index];
    bool jumps = line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP;
    bool is_indirect = line->traits & TRAIT_INDIRECT && syntax_is_assembly(listing->syntax) &&
                       listing->syntax != STRATA_SYNTAX_WASM;
    for (; *next_link < listing->links.count; ++*next_link) {
        const Link *link = &listing->links.items[*next_link];
        uint32_t definition = link->definition_line;
        if (link->line != index) break;
        if (definition == STRATA_NONE) continue;
        if ((jumps && !is_indirect) || has_explicit_blocks(finder)) {
            add_edge(finder, definition);
            if (line->target == STRATA_NONE) line->target = definition;
        } else if (line->kind == STRATA_LINE_INSTRUCTION &&
                   follow_table(finder, definition, false)) {
            /* `adrp` and `add` name the same table. */
            if (finder->tables.count == 0 || *array_last(&finder->tables) != definition)
                draft_push(finder->draft, &finder->tables, definition);
        }
    }
    if (jumps && is_indirect && line->callee == STRATA_NONE) follow_indirect_jump(finder, index);
}

/* Lines are asked about in order. */
static bool starts_section(FlowFinder *finder, uint32_t line) {
    const Listing *listing = finder->listing;
    const Section *sections = listing->sections.items;
    while (finder->next_section < listing->sections.count &&
           sections[finder->next_section].first_line < line)
        finder->next_section++;
    return finder->next_section < listing->sections.count &&
           sections[finder->next_section].first_line == line;
}

static void add_edges(FlowFinder *finder) {
    const Listing *listing = finder->listing;
    FlowGraph *graph = finder->graph;
    size_t next_link = finder->extent.first_link;
    for (uint32_t b = 0; b < graph->block_count; b++) {
        const Block *block = &listing->blocks.items[graph->first_block + b];
        draft_push(finder->draft, &graph->first_edge, (uint32_t)graph->edges.count);
        uint32_t end = block->first_line + block->line_count;
        bool goes_on = !has_explicit_blocks(finder) && !starts_section(finder, end);
        for (uint32_t i = block->first_line; i < end; i++) {
            const Line *line = &listing->lines.items[i];
            add_line_edges(finder, i, &next_link);
            goes_on = goes_on && falls_through(line);
        }
        if (goes_on) add_edge(finder, end);
    }
    draft_push(finder->draft, &graph->first_edge, (uint32_t)graph->edges.count);
}

void draft_find_blocks(Draft *draft, const Extent *extent, FlowGraph *graph) {
    Listing *listing = draft->listing;
    FlowFinder finder = {draft,
                         listing,
                         *extent,
                         extent->end_line,
                         graph,
                         .last_table = STRATA_NONE,
                         .next_section = draft->first_section};
    for (size_t i = listing->sections.count; i-- > draft->first_section;) {
        if (listing->sections.items[i].kind != STRATA_SECTION_DATA) break;
        finder.extent.end_line = MAX(listing->sections.items[i].first_line, extent->first_line);
    }
    graph->first_block = listing->blocks.count;
    finder.block_of = calloc(extent->end_line - extent->first_line, sizeof *finder.block_of);
    if (!finder.block_of) draft->failed = true;
    else add_blocks(&finder);
    if (!draft->failed) add_edges(&finder);
    free(finder.block_of);
    array_deinit(&finder.tables);
}
