/* The rows of source that stand between a listing's lines, with a step for each inlined call. */
#include "base/path.h"
#include "names/names.h"
#include "render/page.h"

#define MAX_SOURCE_WIDTH 240
/* Of a change in the chain of inlined calls, the outermost and innermost steps are shown. */
#define MAX_CHAIN_ROWS 4
#define MAX_CHAIN_INDENT 8

static void put_short_name(Page *page, const char *symbol) {
    bool added;
    MapValue *name = map_insert(&page->short_names, (uintptr_t)symbol, &added);
    page->out->failed |= !name;
    if (name && added) {
        page->scratch.size = 0;
        name_append_short(&page->scratch, str_of(symbol));
        name->text = arena_text(&page->arena, buffer_view(&page->scratch));
    }
    if (name) page_put_escaped(page, COLOR_INLINED, str_of(name->text));
}

static void put_source_text(Page *page, const Position *position, bool is_inlined) {
    Str text;
    if (!source_line(&page->renderer->sources, position->file, position->line, &text)) return;
    text = str_trim(text);
    size_t size = MIN(text.size, MAX_SOURCE_WIDTH);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80) size--;
    buffer_puts(page->out, "  ");
    if (is_inlined) source_append_shown(page->out, str_take(text, size), 0);
    else page_put_escaped(page, COLOR_SOURCE, str_take(text, size));
    if (size < text.size) buffer_puts(page->out, "…");
}

static void put_source_row(Page *page, const Position *position, size_t depth, bool skips) {
    uint32_t index = (uint32_t)(position - page->listing->positions.items);
    page_begin_aside(page, strata_listing_share(page->listing, STRATA_PART_POSITION, index));
    if (depth) {
        buffer_repeat(page->out, ' ', MIN(depth, MAX_CHAIN_INDENT));
        page_paint(page, COLOR_FAINT, skips ? STR("↳ … inlined ") : STR("↳ inlined "));
        if (position->function) {
            put_short_name(page, position->function);
            buffer_puts(page->out, "  ");
        }
    }
    page_put_place(page, path_name(str_of(position->file)), position->line);
    put_source_text(page, position, depth > 0);
    page_end_row(page);
}

static bool is_same_source_line(const Position *a, const Position *b) {
    return a->line == b->line && a->file == b->file &&
           (a->function == b->function || a->caller == STRATA_NONE);
}

static bool trace_chain(Page *page, const Position *position) {
    size_t depth = 0;
    for (const Position *at = position; at; at = strata_listing_position(page->listing, at->caller))
        depth++;
    page->chain.count = 0;
    if (!array_reserve(&page->chain, depth) || !array_reserve(&page->shown_chain, depth)) {
        page->out->failed = true;
        return false;
    }
    page->chain.count = depth;
    for (const Position *at = position; at; at = strata_listing_position(page->listing, at->caller))
        page->chain.items[--depth] = at;
    /* Line 0 is code that the compiler ties to no line. */
    while (page->chain.count && (*array_last(&page->chain))->line == 0) page->chain.count--;
    return page->chain.count;
}

void page_put_source(Page *page, const Line *line) {
    const Position *position = strata_listing_position(page->listing, line->position);
    if (!position || !trace_chain(page, position)) return;
    size_t depth = page->chain.count, same = 0;
    while (same < MIN(depth, page->shown_chain.count) &&
           is_same_source_line(page->chain.items[same], page->shown_chain.items[same]))
        same++;
    if (same == depth && (depth == page->shown_chain.count || position->line == 0)) return;

    size_t first = MIN(same, depth - 1);
    bool is_long = depth - first > MAX_CHAIN_ROWS && !page->listing->full_debug_info;
    for (size_t i = first; i < depth; i++) {
        if (!is_long || i < first + MAX_CHAIN_ROWS - 1 || i == depth - 1)
            put_source_row(page, page->chain.items[i], i, is_long && i == depth - 1);
        page->shown_chain.items[i] = page->chain.items[i];
    }
    page->shown_chain.count = depth;
}
