/* A listing for a terminal: its headings, lines and notes, in order. */
#include "analysis/summary.h"
#include "base/path.h"
#include "render/elide.h"
#include "render/page.h"

#include <unistd.h>

static void put_note(Page *page, const Note *note, bool is_aside) {
    Str rest = str_of(note->text), text;
    for (bool is_first = true; str_next_line(&rest, &text); is_first = false) {
        if (is_aside) page_begin_aside(page, 0);
        else if (note->line != STRATA_NONE) buffer_puts(page->out, "    ");
        const Position *position = strata_listing_position(page->listing, note->position);
        if (is_first && position && note->line == STRATA_NONE) {
            page_put_full_place(page, position);
            buffer_puts(page->out, ": ");
        }
        if (!is_first) buffer_puts(page->out, "  ");
        if (is_first && (note->kind != STRATA_NOTE_PLAIN || note->line == STRATA_NONE)) {
            page_paint(page, palette_note(note->kind), str_of(note_kind_name(note->kind)));
            buffer_puts(page->out, ": ");
        }
        source_append_shown(page->out, text, 0);
        if (rest.size == 0 && note->pass && note->pass[0]) {
            page->scratch.size = 0;
            buffer_printf(&page->scratch, " [%s]", note->pass);
            page_put_escaped(page, COLOR_FAINT, buffer_view(&page->scratch));
        }
        page_end_row(page);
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
    uint32_t number = (uint32_t)(loop - page->listing->loops.items);
    page_begin_aside(page, strata_listing_share(page->listing, STRATA_PART_LOOP, number));
    page_begin_color(page, COLOR_LOOP);
    buffer_puts(page->out, "loop");
    if (loop->depth > 1) buffer_printf(page->out, " at depth %u", loop->depth);
    if (loop->summary) {
        buffer_puts(page->out, ": ");
        summary_describe(loop->summary, page->out);
    }
    page_end_color(page);
    page_end_row(page);
}

/* A block's total goes above its first instruction, unless its loop's heading has said it. */
static void put_block_heading(Page *page, uint32_t index) {
    const Listing *listing = page->listing;
    const Block *block;
    for (; (block = strata_listing_block(listing, page->next_block)) && block->first_line <= index;
         page->next_block++) {
        double share = strata_listing_share(listing, STRATA_PART_BLOCK, page->next_block);
        const Loop *loop = strata_listing_loop(listing, block->loop);
        bool is_whole_loop = loop && loop->first_line >= block->first_line &&
                             loop->last_line - block->first_line < block->line_count;
        if (share <= 0 || is_whole_loop || index - block->first_line >= block->line_count) continue;
        page_begin_aside(page, share);
        page_paint(page, COLOR_FAINT, STR("block"));
        page_end_row(page);
    }
}

static void put_line(Page *page, uint32_t index) {
    const Listing *listing = page->listing;
    const Line *line = &listing->lines.items[index];
    bool is_label = line->kind == STRATA_LINE_LABEL, is_source = line->kind == STRATA_LINE_SOURCE;
    if (!listing->plain && !is_source && !is_label) {
        put_loop_heading(page, index);
        if (listing->shares[STRATA_PART_BLOCK]) put_block_heading(page, index);
        page_put_source(page, line);
    }
    page_put_gutter(page, index);
    if (is_source) {
        const Position *position = strata_listing_position(listing, line->position);
        page_put_place(page, position ? path_name(str_of(position->file)) : STR("no source line"),
                       position ? position->line : 0);
        buffer_puts(page->out, "  ");
        page_paint(page, COLOR_SOURCE, listing_text(listing, line));
    } else if (page->color) {
        paint_line(page->out, listing, line);
    } else {
        buffer_str(page->out, listing_text(listing, line));
    }
    page_end_row(page);
    if (!listing->plain && is_label) {
        put_loop_heading(page, index);
        /* A jump may come from any source line. */
        page->shown_chain.count = 0;
    }
    put_notes_of_line(page, index);
}

static void put_heading(Page *page, const Section *section) {
    if (section->kind == STRATA_SECTION_DATA || !section->name) return;
    if (section->kind == STRATA_SECTION_COLD) page_put_gutter(page, STRATA_NONE);
    page_put_escaped(page, COLOR_HEADING, str_of(section->name));
    buffer_puts(page->out, ":  ");
    const Position *position = strata_listing_position(page->listing, section->position);
    if (section->kind == STRATA_SECTION_COLD) page_paint(page, COLOR_FAINT, STR("cold part"));
    else if (position) page_put_full_place(page, position);
    uint32_t number = (uint32_t)(section - page->listing->sections.items);
    if (page->listing->shares[STRATA_PART_SECTION]) {
        buffer_puts(page->out, "  ");
        page_put_share(page, strata_listing_share(page->listing, STRATA_PART_SECTION, number));
        buffer_puts(page->out, " of the profile");
    }
    page_end_row(page);
    if (!section->summary) return;
    page_begin_color(page, COLOR_FAINT);
    summary_describe(section->summary, page->out);
    page_end_color(page);
    buffer_puts(page->out, "\n\n");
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
    page_put_gutter(page, STRATA_NONE);
    page_begin_color(page, COLOR_FAINT);
    buffer_printf(page->out, "  ⋮ %u line%s (--whole shows them)", count, count == 1 ? "" : "s");
    page_end_color(page);
    page_end_row(page);
    page->shown_chain.count = 0;
}

static void put_section(Page *page, const Section *section) {
    uint32_t index = section->first_line, end = index + section->line_count;
    uint32_t first_shown = index;
    while (first_shown < end && page->rows.items[first_shown - page->first_line].hidden)
        first_shown++;
    if (section->kind == STRATA_SECTION_DATA && first_shown == end) return;
    if (section_continues_function(section->kind)) {
        page_put_gutter(page, STRATA_NONE);
        page_end_row(page);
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
    page_measure_gutter(page, end_line);
    if (page->listing->plain) {
        for (uint32_t i = page->first_line; i < end_line && renderer_continue(page->renderer); i++)
            put_line(page, i);
        return;
    }
    if (first) page_end_row(page);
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
    if (first < listing->notes.count && listing->sections.count) page_end_row(page);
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
