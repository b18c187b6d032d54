#include "render/folds.h"

/* What holds no code starts folded, and so does each pass, to make a list of them. */
static bool starts_folded(const Listing *listing, uint32_t first, uint32_t end) {
    if (listing->view == STRATA_VIEW_PASSES) return true;
    bool has_data = false;
    for (uint32_t i = first; i < end; i++) {
        strata_line_kind kind = listing->lines.items[i].kind;
        if (kind == STRATA_LINE_INSTRUCTION || kind == STRATA_LINE_SOURCE) return false;
        has_data |= kind == STRATA_LINE_DATA || kind == STRATA_LINE_DIRECTIVE;
    }
    return has_data;
}

void folds_visit(const Listing *listing, void (*visit)(void *context, LineFold fold),
                 void *context) {
    uint32_t next_block = 0;
    for (size_t i = 0; i < listing->sections.count; i++) {
        const Section *section = &listing->sections.items[i];
        bool by_labels =
            section->kind == STRATA_SECTION_DATA || listing->view == STRATA_VIEW_PASSES;
        uint32_t first = section->first_line, end = first + section->line_count;
        for (uint32_t line = first; line <= end; line++) {
            const Block *block = line < end ? strata_listing_block(listing, next_block) : NULL;
            bool starts_block = block && block->first_line == line;
            next_block += starts_block;
            if (line < end && !starts_block &&
                !(by_labels && listing->lines.items[line].kind == STRATA_LINE_LABEL))
                continue;
            if (line > first + 1)
                visit(context, (LineFold){first, line - 1, starts_folded(listing, first, line)});
            first = line;
        }
    }
}
