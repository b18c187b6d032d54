#include "render/page.h"

#include "base/path.h"

#define HOT_PERCENT 5

void page_paint(Page *page, const char *color, Str text) {
    paint(page->out, page->color ? color : NULL, text);
}

void page_begin_color(Page *page, const char *color) {
    if (page->color) buffer_puts(page->out, color);
}

void page_end_color(Page *page) {
    page_begin_color(page, COLOR_RESET);
}

void page_put_escaped(Page *page, const char *color, Str text) {
    page_begin_color(page, color);
    source_append_shown(page->out, text, 0);
    page_end_color(page);
}

void page_end_row(Page *page) {
    paint_end_row(page->out);
}

static void put_encoding(Page *page, const Line *line) {
    if (page->address_digits == 0) return;
    size_t width = page->address_digits + 2 + (page->most_bytes ? page->most_bytes * 3 + 1 : 0);
    if (line && line->encoding != STRATA_NONE) {
        const Encoding *encoding = &page->listing->encodings.items[line->encoding];
        page_begin_color(page, COLOR_FAINT);
        size_t start = page->out->size;
        buffer_hex(page->out, encoding->address, page->address_digits);
        buffer_char(page->out, ' ');
        for (size_t i = 0; i < encoding->size && i < page->most_bytes; i++) {
            buffer_char(page->out, ' ');
            buffer_hex(page->out, encoding->bytes[i], 2);
        }
        width -= page->out->size - start;
        page_end_color(page);
    }
    buffer_repeat(page->out, ' ', width);
}

void page_put_share(Page *page, double share) {
    buffer_fixed(page->out, share, 2);
    buffer_char(page->out, '%');
}

/* Totals are in parentheses, so that the other figures add up. */
static void put_share_column(Page *page, double share, bool is_total) {
    if (!page->listing->shares[STRATA_PART_LINE]) return;
    if (share <= 0) {
        buffer_repeat(page->out, ' ', strlen("(100.00%) "));
        return;
    }
    buffer_repeat(page->out, ' ', (size_t)(share < 99.995) + (share < 9.995));
    page_begin_color(page, is_total ? COLOR_FAINT : share >= HOT_PERCENT ? COLOR_HOT : COLOR_RESET);
    buffer_char(page->out, is_total ? '(' : ' ');
    page_put_share(page, share);
    buffer_puts(page->out, is_total ? ") " : "  ");
    page_end_color(page);
}

static void put_gutter(Page *page, uint32_t index, double share) {
    const Line *line = index == STRATA_NONE ? NULL : &page->listing->lines.items[index];
    if (line && line->flags & LINE_MARKED && page->has_marks)
        page_paint(page, COLOR_MARK, STR("● "));
    else if (page->has_marks) buffer_puts(page->out, "  ");
    put_share_column(page, share, !line || line->kind == STRATA_LINE_SOURCE);
    put_encoding(page, line);
    const ArrowRow *row = line && page->lanes ? &page->rows.items[index - page->first_line] : NULL;
    arrows_draw(&page->above, row, page->lanes, page->color, page->out);
    if (row) page->above = *row;
}

void page_put_gutter(Page *page, uint32_t index) {
    put_gutter(page, index, strata_listing_share(page->listing, STRATA_PART_LINE, index));
}

void page_begin_aside(Page *page, double share) {
    put_gutter(page, STRATA_NONE, share);
    page_paint(page, COLOR_FAINT, STR("  ; "));
}

void page_put_place(Page *page, Str path, uint32_t line) {
    page_begin_color(page, COLOR_PLACE);
    source_append_shown(page->out, path, 0);
    if (line) {
        buffer_char(page->out, ':');
        buffer_decimal(page->out, line);
    }
    page_end_color(page);
}

void page_put_full_place(Page *page, const Position *position) {
    page_put_place(page, path_from_folder(str_of(position->file), str_of(page->folder)),
                   position->line);
}

void page_measure_gutter(Page *page, uint32_t end) {
    const Listing *listing = page->listing;
    page->address_digits = page->most_bytes = 0;
    for (uint32_t i = page->first_line; i < end && listing->encodings.count; i++) {
        if (listing->lines.items[i].encoding == STRATA_NONE) continue;
        const Encoding *encoding = &listing->encodings.items[listing->lines.items[i].encoding];
        unsigned digits = (unsigned)(64 - __builtin_clzll(encoding->address | 1) + 3) / 4;
        page->address_digits = MAX(page->address_digits, MAX(digits, 4));
        if (listing->view == STRATA_VIEW_MACHINE &&
            listing->lines.items[i].kind != STRATA_LINE_DATA)
            page->most_bytes = MAX(page->most_bytes, encoding->size);
    }
}
