/* A listing for a terminal. Each row is a gutter (mark, address, bytes, arrows) and then a line of
 * the listing, or an aside about the lines that follow: their source, their loop, a note. */
#include "base/path.h"
#include "listing/elide.h"
#include "listing/names.h"
#include "listing/palette.h"
#include "listing/render.h"
#include "listing/summary.h"

#include <limits.h>
#include <unistd.h>

#define MAX_SOURCE_WIDTH 240
/* Of a change in the chain of inlined calls, the outermost and innermost steps are shown. */
#define MAX_CHAIN_ROWS 4
#define MAX_CHAIN_INDENT 8

typedef struct {
    Renderer *renderer;
    const Listing *listing;
    Buffer *out;
    bool color, has_marks;
    char folder[PATH_MAX]; /* the current one, which paths are shown from */
    size_t next_note;
    Map short_names; /* a linkage name's address, to its short form */
    Arena arena;
    Buffer scratch;

    /* For the function being written: */
    uint32_t first_line;
    ARRAY(ArrowRow) rows;
    ArrowRow above;
    unsigned lanes, address_digits, most_bytes;
    ARRAY(const Position *) shown_chain, chain; /* outermost first */
} Page;

static void put_painted(Page *page, const char *color, Str text) {
    paint(page->out, page->color ? color : NULL, text);
}

static void begin_color(Page *page, const char *color) {
    if (page->color) buffer_puts(page->out, color);
}

static void end_color(Page *page) {
    begin_color(page, COLOR_RESET);
}

/* For text from the user's files. */
static void put_escaped(Page *page, const char *color, Str text) {
    begin_color(page, color);
    source_append_shown(page->out, text, 0);
    end_color(page);
}

static void end_row(Page *page) {
    Buffer *out = page->out;
    while (out->size && out->data[out->size - 1] == ' ') out->size--;
    buffer_char(out, '\n');
}

static void put_encoding(Page *page, const Line *line) {
    if (page->address_digits == 0) return;
    size_t width = page->address_digits + 2 + (page->most_bytes ? page->most_bytes * 3 + 1 : 0);
    if (line && line->encoding != STRATA_NONE) {
        const Encoding *encoding = &page->listing->encodings.items[line->encoding];
        begin_color(page, COLOR_FAINT);
        size_t start = page->out->size;
        buffer_hex(page->out, encoding->address, page->address_digits);
        buffer_char(page->out, ' ');
        for (size_t i = 0; i < encoding->size && i < page->most_bytes; i++) {
            buffer_char(page->out, ' ');
            buffer_hex(page->out, encoding->bytes[i], 2);
        }
        width -= page->out->size - start;
        end_color(page);
    }
    buffer_repeat(page->out, ' ', width);
}

/* The gutter beside a line, or beside an aside for STRATA_NONE. */
static void put_gutter(Page *page, uint32_t index) {
    const Line *line = index == STRATA_NONE ? NULL : &page->listing->lines.items[index];
    if (line && line->flags & LINE_MARKED && page->has_marks)
        put_painted(page, COLOR_MARK, STR("● "));
    else if (page->has_marks) buffer_puts(page->out, "  ");
    put_encoding(page, line);
    const ArrowRow *row = line && page->lanes ? &page->rows.items[index - page->first_line] : NULL;
    arrows_draw(&page->above, row, page->lanes, page->color, page->out);
    if (row) page->above = *row;
}

static void begin_aside(Page *page) {
    put_gutter(page, STRATA_NONE);
    put_painted(page, COLOR_FAINT, STR("  ; "));
}

static void put_place(Page *page, Str path, uint32_t line) {
    begin_color(page, COLOR_PLACE);
    source_append_shown(page->out, path, 0);
    if (line) {
        buffer_char(page->out, ':');
        buffer_decimal(page->out, line);
    }
    end_color(page);
}

static void put_full_place(Page *page, const Position *position) {
    put_place(page, path_from_folder(str_of(position->file), str_of(page->folder)), position->line);
}

static void put_short_name(Page *page, const char *symbol) {
    bool added;
    MapValue *name = map_insert(&page->short_names, (uintptr_t)symbol, &added);
    page->out->failed |= !name;
    if (name && added) {
        page->scratch.size = 0;
        name_append_short(&page->scratch, str_of(symbol));
        name->text = arena_text(&page->arena, buffer_view(&page->scratch));
    }
    if (name) put_escaped(page, COLOR_INLINED, str_of(name->text));
}

static void put_source_text(Page *page, const Position *position, bool is_inlined) {
    Str text;
    if (!source_line(&page->renderer->sources, position->file, position->line, &text)) return;
    text = str_trim(text);
    size_t size = MIN(text.size, MAX_SOURCE_WIDTH);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80) size--;
    buffer_puts(page->out, "  ");
    if (is_inlined) source_append_shown(page->out, str_take(text, size), 0);
    else put_escaped(page, COLOR_SOURCE, str_take(text, size));
    if (size < text.size) buffer_puts(page->out, "…");
}

static void put_source_row(Page *page, const Position *position, size_t depth, bool skips) {
    begin_aside(page);
    if (depth) {
        buffer_repeat(page->out, ' ', MIN(depth, MAX_CHAIN_INDENT));
        put_painted(page, COLOR_FAINT, skips ? STR("↳ … inlined ") : STR("↳ inlined "));
        if (position->function) {
            put_short_name(page, position->function);
            buffer_puts(page->out, "  ");
        }
    }
    put_place(page, path_name(str_of(position->file)), position->line);
    put_source_text(page, position, depth > 0);
    end_row(page);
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

/* Shows the steps in which a line's chain of inlined calls differs from the last one shown. */
static void put_source(Page *page, const Line *line) {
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

static void put_note(Page *page, const Note *note, bool is_aside) {
    Str rest = str_of(note->text), text;
    for (bool is_first = true; str_next_line(&rest, &text); is_first = false) {
        if (is_aside) begin_aside(page);
        else if (note->line != STRATA_NONE) buffer_puts(page->out, "    ");
        const Position *position = strata_listing_position(page->listing, note->position);
        if (is_first && position && note->line == STRATA_NONE) {
            put_full_place(page, position);
            buffer_puts(page->out, ": ");
        }
        if (!is_first) buffer_puts(page->out, "  ");
        if (is_first && (note->kind != STRATA_NOTE_PLAIN || note->line == STRATA_NONE)) {
            put_painted(page, palette_note(note->kind), str_of(note_kind_name(note->kind)));
            buffer_puts(page->out, ": ");
        }
        source_append_shown(page->out, text, 0);
        if (rest.size == 0 && note->pass && note->pass[0]) {
            page->scratch.size = 0;
            buffer_printf(&page->scratch, " [%s]", note->pass);
            put_escaped(page, COLOR_FAINT, buffer_view(&page->scratch));
        }
        end_row(page);
    }
}

static void put_notes_of_line(Page *page, uint32_t index) {
    const Listing *listing = page->listing;
    for (; page->next_note < listing->notes.count; page->next_note++) {
        const Note *note = &listing->notes.items[page->next_note];
        if (note->line > index) break;
        if (note->line == index)
            put_note(page, note, listing->lines.items[index].kind != STRATA_LINE_SOURCE);
    }
}

static void put_loop_heading(Page *page, uint32_t index) {
    const Loop *loop = strata_listing_loop(page->listing, listing_loop_at(page->listing, index));
    if (!loop || loop->header != index) return;
    begin_aside(page);
    begin_color(page, COLOR_LOOP);
    buffer_puts(page->out, "loop");
    if (loop->depth > 1) buffer_printf(page->out, " at depth %u", loop->depth);
    if (loop->summary) {
        buffer_puts(page->out, ": ");
        summary_describe(loop->summary, page->out);
    }
    end_color(page);
    end_row(page);
}

static void put_line(Page *page, uint32_t index) {
    const Listing *listing = page->listing;
    const Line *line = &listing->lines.items[index];
    bool is_label = line->kind == STRATA_LINE_LABEL, is_source = line->kind == STRATA_LINE_SOURCE;
    if (!listing->plain && !is_source && !is_label) {
        put_loop_heading(page, index);
        put_source(page, line);
    }
    put_gutter(page, index);
    if (is_source) {
        const Position *position = strata_listing_position(listing, line->position);
        put_place(page, position ? path_name(str_of(position->file)) : STR("no source line"),
                  position ? position->line : 0);
        buffer_puts(page->out, "  ");
        put_painted(page, COLOR_SOURCE, listing_text(listing, line));
    } else if (page->color) {
        paint_line(page->out, listing, line);
    } else {
        buffer_str(page->out, listing_text(listing, line));
    }
    end_row(page);
    if (!listing->plain && is_label) {
        put_loop_heading(page, index);
        /* A jump may come from any source line. */
        page->shown_chain.count = 0;
    }
    put_notes_of_line(page, index);
}

static void put_heading(Page *page, const Section *section) {
    if (section->kind == STRATA_SECTION_DATA || !section->name) return;
    if (section->kind == STRATA_SECTION_COLD) put_gutter(page, STRATA_NONE);
    put_escaped(page, COLOR_HEADING, str_of(section->name));
    buffer_puts(page->out, ":  ");
    const Position *position = strata_listing_position(page->listing, section->position);
    if (section->kind == STRATA_SECTION_COLD) put_painted(page, COLOR_FAINT, STR("cold part"));
    else if (position) put_full_place(page, position);
    end_row(page);
    if (!section->summary) return;
    begin_color(page, COLOR_FAINT);
    summary_describe(section->summary, page->out);
    end_color(page);
    end_row(page);
}

/* Whether a section's first line says no more than its heading. */
static bool repeats_heading(const Page *page, const Section *section) {
    if (!section->name || section->line_count == 0) return false;
    const Line *line = &page->listing->lines.items[section->first_line];
    Str text = listing_text(page->listing, line);
    const Loop *loop =
        strata_listing_loop(page->listing, listing_loop_at(page->listing, section->first_line));
    return line->kind == STRATA_LINE_LABEL && str_consume(&text, section->name) &&
           str_is(text, ":") && !page->rows.items[section->first_line - page->first_line].joined &&
           !(loop && loop->header == section->first_line);
}

static void put_gap(Page *page, uint32_t count) {
    put_gutter(page, STRATA_NONE);
    begin_color(page, COLOR_FAINT);
    buffer_printf(page->out, "  ⋮ %u line%s (--whole shows them)", count, count == 1 ? "" : "s");
    end_color(page);
    end_row(page);
    page->shown_chain.count = 0;
}

static void put_section(Page *page, const Section *section) {
    uint32_t index = section->first_line, end = index + section->line_count;
    if (section_continues_function(section->kind)) {
        put_gutter(page, STRATA_NONE);
        end_row(page);
    }
    put_heading(page, section);
    page->shown_chain.count = 0;
    if (repeats_heading(page, section)) put_notes_of_line(page, index++);
    while (index < end && renderer_continue(page->renderer)) {
        uint32_t start = index;
        while (index < end && page->rows.items[index - page->first_line].hidden) index++;
        if (index > start) put_gap(page, index - start);
        else put_line(page, index++);
    }
}

static void measure_encodings(Page *page, uint32_t end) {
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

static bool lay_out_function(Page *page, uint32_t count) {
    page->rows.count = 0;
    if (!array_reserve(&page->rows, (size_t)count + 1)) return false;
    memset(page->rows.items, 0, count * sizeof *page->rows.items);
    if (!page->renderer->options.whole)
        elide_lines(page->listing, page->first_line, count, page->rows.items);
    return arrows_lay_out(page->listing, page->first_line, count, page->rows.items, &page->lanes);
}

/* The sections from `first` to `end`, which are one function's. */
static void put_function(Page *page, size_t first, size_t end) {
    const Section *sections = page->listing->sections.items;
    page->first_line = sections[first].first_line;
    uint32_t end_line = sections[end - 1].first_line + sections[end - 1].line_count;
    page->above = (ArrowRow){0};
    measure_encodings(page, end_line);
    if (page->listing->plain) {
        for (uint32_t i = page->first_line; i < end_line && renderer_continue(page->renderer); i++)
            put_line(page, i);
        return;
    }
    if (first) end_row(page);
    page->out->failed |= !lay_out_function(page, end_line - page->first_line);
    for (size_t i = first; i < end && renderer_continue(page->renderer); i++)
        put_section(page, &sections[i]);
}

static void put_general_notes(Page *page) {
    const Listing *listing = page->listing;
    size_t first = listing->notes.count;
    while (first && listing->notes.items[first - 1].line == STRATA_NONE) first--;
    for (size_t i = first; i < listing->notes.count; i++)
        put_note(page, &listing->notes.items[i], false);
    if (first < listing->notes.count && listing->sections.count) end_row(page);
}

void render_text(Renderer *renderer) {
    const Listing *listing = renderer->listing;
    Page page = {renderer, listing, &renderer->out, .color = renderer->options.color};
    if (!getcwd(page.folder, sizeof page.folder)) page.folder[0] = '\0';
    for (size_t i = 0; i < listing->lines.count && !listing->plain; i++)
        page.has_marks |= listing->lines.items[i].flags & LINE_MARKED;

    put_general_notes(&page);
    for (size_t i = 0, end; i < listing->sections.count && renderer_continue(renderer); i = end) {
        end = listing_next_function(listing, i);
        put_function(&page, i, end);
    }
    renderer->out.failed |= page.arena.failed || page.scratch.failed;
    map_deinit(&page.short_names);
    arena_deinit(&page.arena);
    buffer_deinit(&page.scratch);
    array_deinit(&page.rows);
    array_deinit(&page.shown_chain);
    array_deinit(&page.chain);
}
