/* Decides which rows a listing takes. */
#include "server/served_listing.h"

#define NOTE_WIDTH 56

typedef struct {
    ServedListing *served;
    const strata_listing *listing;
    uint32_t next_note;
    Map loop_headers; /* a line, to the innermost loop that is entered there */
    uint32_t shown;   /* the position that the last source row gave */
    bool failed;
} Layout;

static void add_row(Layout *layout, RowKind kind, uint32_t index) {
    layout->failed |= !array_push(&layout->served->rows, (Row){index, (uint16_t)kind, 0});
}

bool note_next_row(Str *rest, Str *text) {
    Str whole = *rest;
    if (!str_next_line(rest, text)) return false;
    size_t space = str_find_last_char(str_take(*text, NOTE_WIDTH), ' ');
    if (text->size <= NOTE_WIDTH || space == STR_NONE || space == 0) return true;
    *text = str_take(whole, space);
    *rest = str_skip(whole, space + 1);
    return true;
}

static void add_note(Layout *layout, uint32_t index) {
    Str rest = str_of(strata_listing_note(layout->listing, index)->text), text;
    for (uint16_t part = 0; part < UINT16_MAX && note_next_row(&rest, &text); part++)
        layout->failed |= !array_push(&layout->served->rows, (Row){index, ROW_NOTE, part});
}

static void add_general_notes(Layout *layout) {
    const strata_note *note;
    for (uint32_t i = 0; (note = strata_listing_note(layout->listing, i)); i++)
        if (note->line == STRATA_NONE) add_note(layout, i);
}

static void add_notes_of_line(Layout *layout, uint32_t line) {
    const strata_note *note;
    while ((note = strata_listing_note(layout->listing, layout->next_note)) && note->line <= line)
        add_note(layout, layout->next_note++);
}

static void add_loop_heading(Layout *layout, uint32_t line) {
    const MapValue *loop = map_find(&layout->loop_headers, line);
    if (!loop) return;
    add_row(layout, ROW_LOOP, (uint32_t)loop->number);
    layout->shown = STRATA_NONE; /* a loop should read well on its own */
}

/* Whether two positions differ in no more than their columns. */
static bool is_same_source(const strata_listing *listing, uint32_t first, uint32_t second) {
    while (first != second) {
        const strata_position *a = strata_listing_position(listing, first);
        const strata_position *b = strata_listing_position(listing, second);
        if (!a || !b || a->line != b->line || a->file != b->file) return false;
        first = a->caller;
        second = b->caller;
    }
    return true;
}

/* Line 0 is code that the compiler ties to no line. */
static void add_source(Layout *layout, uint32_t index) {
    const strata_position *position = strata_listing_position(layout->listing, index);
    if (!position || position->line == 0) return;
    if (!is_same_source(layout->listing, index, layout->shown)) add_row(layout, ROW_SOURCE, index);
    layout->shown = index;
}

static void measure_encoding(ServedListing *served, const strata_line *line) {
    if (!line->has_address) return;
    unsigned digits = (unsigned)(64 - __builtin_clzll(line->address | 0x1000) + 3) / 4;
    served->address_digits = MAX(served->address_digits, digits);
    if (served->view == STRATA_VIEW_MACHINE && line->kind != STRATA_LINE_DATA)
        served->most_bytes = MAX(served->most_bytes, (unsigned)line->byte_count);
}

/* In the passes view, a line of a pass's diff starts with its sign. */
static void note_sign(Layout *layout, const strata_line *line) {
    Str text = {line->text, line->text_size};
    bool is_added = str_starts_with(text, "+");
    if (!is_added && !str_starts_with(text, "-")) return;
    RowChange change = {(uint32_t)layout->served->rows.count,
                        .kind = is_added ? STRATA_ROW_ADDED : STRATA_ROW_REMOVED};
    layout->failed |= !array_push(&layout->served->changes, change);
}

static void add_line(Layout *layout, uint32_t index) {
    ServedListing *served = layout->served;
    strata_line line = served_listing_line(served, index);
    bool is_label = line.kind == STRATA_LINE_LABEL;
    measure_encoding(served, &line);
    served->lines[index].first = (uint32_t)served->rows.count;
    if (!served->plain && !is_label && line.kind != STRATA_LINE_SOURCE) {
        add_loop_heading(layout, index);
        add_source(layout, line.position);
    }
    served->lines[index].own = (uint32_t)served->rows.count;
    if (served->view == STRATA_VIEW_PASSES) note_sign(layout, &line);
    add_row(layout, ROW_LINE, index);
    if (!served->plain && is_label) add_loop_heading(layout, index);
    add_notes_of_line(layout, index);
}

static void add_heading(Layout *layout, const strata_section *section, uint32_t index) {
    if (layout->served->rows.count) add_row(layout, ROW_BLANK, 0);
    if (section->kind == STRATA_SECTION_DATA || !section->name) return;
    add_row(layout, ROW_HEADING, index);
    if (section->summary) add_row(layout, ROW_SUMMARY, index);
}

static void find_loop_headers(Layout *layout) {
    const strata_loop *loop;
    for (uint32_t i = 0; (loop = strata_listing_loop(layout->listing, i)); i++) {
        MapValue *entry = map_insert(&layout->loop_headers, loop->header, NULL);
        if (entry) entry->number = i;
        layout->failed |= !entry;
    }
}

static void lay_out_listing(Layout *layout) {
    find_loop_headers(layout);
    add_general_notes(layout);
    const strata_section *section;
    for (uint32_t i = 0; (section = strata_listing_section(layout->listing, i)); i++) {
        if (!layout->served->plain) add_heading(layout, section, i);
        layout->shown = STRATA_NONE;
        for (uint32_t j = 0; j < section->line_count; j++)
            add_line(layout, section->first_line + j);
    }
    map_deinit(&layout->loop_headers);
}

static void add_diff_row(Layout *layout, const strata_diff_row *row, uint32_t line) {
    ServedListing *served = layout->served;
    uint32_t at = (uint32_t)served->rows.count;
    add_row(layout, line == STRATA_NONE ? ROW_BLANK : ROW_LINE, line);
    if (line != STRATA_NONE) served->lines[line] = (struct LineRows){at, at};
    if (row->kind == STRATA_ROW_SAME) return;
    const char *reason = row->reason ? arena_text(&served->arena, str_of(row->reason)) : NULL;
    layout->failed |= !array_push(&served->changes, (RowChange){at, row->kind, reason});
}

static void lay_out_side(Layout *layout, const strata_diff *diff, bool is_after) {
    const strata_change *change;
    for (uint32_t i = 0; (change = strata_diff_function_at(diff, i)); i++) {
        uint32_t index = is_after ? change->after_section : change->before_section;
        const strata_section *section = strata_listing_section(layout->listing, index);
        if (i) add_row(layout, ROW_BLANK, 0);
        add_row(layout, section && section->name ? ROW_HEADING : ROW_BLANK, index);
        if (change->before || change->after)
            add_row(layout, section && section->summary ? ROW_SUMMARY : ROW_BLANK, index);
        for (uint32_t j = 0; j < change->row_count; j++) {
            const strata_diff_row *row = strata_diff_row_at(diff, change->first_row + j);
            add_diff_row(layout, row, is_after ? row->after : row->before);
        }
    }
}

static void release_listing(ServedListing *served) {
    if (served->original) served_listing_release(served->original);
    else strata_listing_destroy(served->listing);
}

/* A listing like `model`, with no rows yet. It takes over what the model holds, even on failure. */
static bool begin_layout(Layout *layout, ServedListing model) {
    ServedListing *served = malloc(sizeof *served);
    *layout = (Layout){.served = served, .listing = model.listing, .failed = !served};
    if (!served) {
        release_listing(&model);
        return false;
    }
    *served = model;
    pthread_mutex_init(&served->lock, NULL);
    atomic_init(&served->holders, 1);
    served->tokenizer = strata_tokenizer_create(strata_listing_syntax(served->listing), NULL);
    served->lines =
        arena_new(&served->arena, struct LineRows, strata_listing_line_count(served->listing));
    layout->failed = !served->tokenizer || !served->lines;
    return !layout->failed;
}

static ServedListing *finish_layout(Layout *layout, Error *error) {
    if (!layout->failed && layout->served->rows.count == 0) add_row(layout, ROW_BLANK, 0);
    if (!layout->failed && !layout->served->arena.failed) return layout->served;
    served_listing_release(layout->served);
    error_set_no_memory(error);
    return NULL;
}

ServedListing *served_listing_create(strata_listing *listing, const strata_view_options *options,
                                     Error *error) {
    Layout layout;
    ServedListing model = {.listing = listing, .view = options->view, .plain = options->plain};
    if (begin_layout(&layout, model)) lay_out_listing(&layout);
    return finish_layout(&layout, error);
}

ServedListing *served_listing_create_side(ServedListing *original, const strata_diff *diff,
                                          bool is_after, Error *error) {
    Layout layout;
    ServedListing model = {.listing = original->listing,
                           .original = original,
                           .view = original->view,
                           .plain = original->plain,
                           .address_digits = original->address_digits,
                           .most_bytes = original->most_bytes};
    original->holders++;
    if (begin_layout(&layout, model)) lay_out_side(&layout, diff, is_after);
    return finish_layout(&layout, error);
}

void served_listing_release(ServedListing *served) {
    if (!served || --served->holders) return;
    release_listing(served);
    array_deinit(&served->changes);
    strata_tokenizer_destroy(served->tokenizer);
    array_deinit(&served->rows);
    pthread_mutex_destroy(&served->lock);
    source_files_deinit(&served->sources);
    map_deinit(&served->short_names);
    map_deinit(&served->definitions);
    arena_deinit(&served->arena);
    free(served);
}

uint32_t served_listing_position_of(const ServedListing *served, Row row) {
    switch (row.kind) {
    case ROW_LINE: return served_listing_line(served, row.index).position;
    case ROW_SOURCE: return row.index;
    case ROW_NOTE:
        return served->view == STRATA_VIEW_REMARKS
                   ? strata_listing_note(served->listing, row.index)->position
                   : STRATA_NONE;
    default: return STRATA_NONE;
    }
}

const char *served_listing_short_name(ServedListing *served, const char *symbol) {
    MapValue *entry = map_insert(&served->short_names, (uintptr_t)symbol, NULL);
    if (entry && !entry->text) {
        char name[512];
        strata_short_name(symbol, name, sizeof name);
        entry->text = arena_text(&served->arena, str_of(name));
    }
    return entry && entry->text ? entry->text : symbol;
}
