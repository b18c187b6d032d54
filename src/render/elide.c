#include "render/elide.h"

#include "analysis/graph.h"

#define SHORT_FUNCTION 80
#define CONTEXT_LINES 5
/* Room for the jump table of a switch on a byte. */
#define LONG_TABLE 260
/* Saying that fewer lines than this are missing saves nothing. */
#define LEAST_HIDDEN 4

static void reveal(bool *hidden, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to; i++) hidden[i] = false;
}

static void reveal_used_data(const Listing *listing, uint32_t first, uint32_t count, bool *hidden) {
    const Line *lines = listing->lines.items + first;
    for (size_t i = listing_first_link_from(listing, 0, first); i < listing->links.count; i++) {
        const Link *link = &listing->links.items[i];
        uint32_t label = link->definition_line - first, end = label + 1;
        if (link->line - first >= count) break;
        if (label >= count || hidden[link->line - first] || !hidden[label]) continue;
        while (end < count && lines[end].kind == STRATA_LINE_DATA) end++;
        if (end > label + 1) reveal(hidden, label, end);
    }
}

static void keep_near_marks(const Listing *listing, uint32_t first, uint32_t count, bool *hidden) {
    for (uint32_t i = 0; i < count; i++) hidden[i] = true;
    for (uint32_t i = 0; i < count; i++)
        if (listing->lines.items[first + i].flags & LINE_MARKED)
            reveal(hidden, i - MIN(i, CONTEXT_LINES), MIN(i + 1 + CONTEXT_LINES, count));
}

static void keep_hot_blocks(const Listing *listing, uint32_t first, uint32_t count, bool *hidden) {
    for (uint32_t i = 0; i < count; i++) hidden[i] = true;
    const Block *block;
    for (uint32_t i = listing_block_at(listing, first);
         (block = strata_listing_block(listing, i)) && block->first_line - first < count; i++) {
        if (block->is_hot) reveal(hidden, block->first_line - first, block_end(block) - first);
    }
}

void elide_lines(const Listing *listing, uint32_t first, uint32_t count, bool hot_only,
                 bool *hidden) {
    const Line *lines = listing->lines.items + first;
    bool has_marks = false;
    for (uint32_t i = 0; i < count; i++) has_marks |= lines[i].flags & LINE_MARKED;
    bool by_heat = hot_only && listing->shares[STRATA_PART_BLOCK] &&
                   listing_block_at(listing, first) != STRATA_NONE;
    bool by_marks = has_marks && count > SHORT_FUNCTION;
    if (by_heat) keep_hot_blocks(listing, first, count, hidden);
    else if (by_marks) keep_near_marks(listing, first, count, hidden);
    if (by_heat || by_marks) reveal_used_data(listing, first, count, hidden);

    for (uint32_t i = 0, entries = 0; i < count && !listing->full_debug_info; i++) {
        entries = lines[i].kind == STRATA_LINE_DATA ? entries + 1 : 0;
        hidden[i] |= entries > LONG_TABLE;
    }
    for (uint32_t i = 0, start = 0; i <= count; i++) {
        if (i < count && hidden[i]) continue;
        if (i - start < LEAST_HIDDEN) reveal(hidden, start, i);
        start = i + 1;
    }
}
