#include "server/listing/served_listing.h"

#include "render/render.h"

/* With its label, a narrow remark fits beside the source in a window of 1,024 pixels. */
enum { WIDE_REMARKS = 56, NARROW_REMARKS = 42 };

/* Running out of memory is remembered in the arena. */
static bool keep_row(ServedListing *served, ListingRow row, strata_row_kind change,
                     const char *reason) {
    RowChange entry = {(uint32_t)served->rows.count, change,
                       reason ? arena_text(&served->arena, str_of(reason)) : NULL};
    served->arena.failed |= !array_push(&served->rows, row) ||
                            (change != STRATA_ROW_SAME && !array_push(&served->changes, entry));
    return !served->arena.failed;
}

/* A listing by itself */

static bool add_row(void *context, ListingRow row) {
    ServedListing *served = context;
    return keep_row(served, row, row_change(served->listing, row), NULL);
}

static bool add_arrows(void *context, const FunctionLines *lines, const ArrowLayout *layout) {
    (void)lines;
    ServedListing *served = context;
    for (size_t i = 0; i < layout->arrows.count; i++)
        served->arena.failed |= !array_push(&served->arrows, layout->arrows.items[i]);
    for (size_t i = 0; i < layout->branches.count; i++)
        served->arena.failed |= !array_push(&served->branches, layout->branches.items[i]);
    return !served->arena.failed;
}

static void index_lines(ServedListing *served) {
    uint32_t next_line = 0, first = 0, count = (uint32_t)served->rows.count;
    for (uint32_t i = 0; i < count; i++) {
        ListingRow row = served->rows.items[i];
        for (; row.kind == ROW_LINE && next_line <= row.index; next_line++)
            served->lines[next_line] = (LineRows){i, first};
        if (!row_introduces_line(row)) first = i + 1;
    }
    for (; next_line < served->listing->lines.count; next_line++)
        served->lines[next_line] = (LineRows){count - 1, count - 1};
}

/* One side of a diff */

static void add_section_row(ServedListing *served, bool is_present, ListingRow row) {
    keep_row(served, is_present ? row : (ListingRow){.kind = ROW_BLANK}, STRATA_ROW_SAME, NULL);
}

/* Each side's rows as it has them by itself, from which its loops' headings and notes are taken. */
typedef struct {
    const ListingRow *next[2], *end[2];
} AsideReader;

static void find_asides(AsideReader *reader, const ServedListing *served, size_t side, size_t row) {
    const ServedListing *alone = served->compared[side];
    reader->next[side] = alone->rows.items + row;
    reader->end[side] = alone->rows.items + alone->rows.count;
}

/* A blank row once there are no more before the next line or function. */
static ListingRow next_aside(AsideReader *reader, size_t side) {
    for (const ListingRow *row; (row = reader->next[side]) != reader->end[side];) {
        if (row->kind == ROW_LINE || row->kind == ROW_HEADING) break;
        reader->next[side]++;
        if (row->kind == ROW_LOOP || row->kind == ROW_NOTE) return *row;
    }
    return (ListingRow){.kind = ROW_BLANK};
}

static void add_asides(ServedListing *served, AsideReader *reader) {
    for (;;) {
        ListingRow rows[] = {next_aside(reader, 0), next_aside(reader, 1)};
        if (rows[0].kind == ROW_BLANK && rows[1].kind == ROW_BLANK) return;
        keep_row(served, rows[served->is_after], STRATA_ROW_SAME, NULL);
    }
}

static void add_general_notes(ServedListing *served) {
    AsideReader reader;
    for (size_t side = 0; side < 2; side++) find_asides(&reader, served, side, 0);
    add_asides(served, &reader);
}

static bool has_own_row(const ServedListing *alone, uint32_t line) {
    ListingRow row = alone->rows.items[alone->lines[line].own];
    return row.kind == ROW_LINE && row.index == line;
}

/* The first of the rows that follow a line. If a heading stands for the line, they follow that. */
static size_t row_after_line(const ServedListing *alone, uint32_t line) {
    const ListingRow *rows = alone->rows.items;
    size_t row = alone->lines[line].own;
    if (has_own_row(alone, line)) return row + 1;
    while (row && rows[row - 1].kind != ROW_LINE && rows[row - 1].kind != ROW_HEADING) row--;
    return row;
}

static void add_asides_after(ServedListing *served, const strata_diff_row *row) {
    const uint32_t lines[] = {row->before, row->after};
    AsideReader reader = {0};
    for (size_t side = 0; side < 2; side++)
        if (lines[side] != STRATA_NONE)
            find_asides(&reader, served, side, row_after_line(served->compared[side], lines[side]));
    add_asides(served, &reader);
}

/* Whether a side has nothing to show: no line, or the label that its heading has said already. */
static bool is_silent(const ServedListing *alone, uint32_t line) {
    return line == STRATA_NONE || (alone->listing->lines.items[line].kind == STRATA_LINE_LABEL &&
                                   !has_own_row(alone, line));
}

static void add_diff_row(ServedListing *served, const strata_diff_row *row) {
    uint32_t line = served->is_after ? row->after : row->before, at = (uint32_t)served->rows.count;
    if (line != STRATA_NONE) served->lines[line] = (LineRows){at, at};
    token_diff_add_row(&served->token_diff, row->before, row->after);
    ListingRow own = {line, line == STRATA_NONE ? ROW_BLANK : ROW_LINE, row->kind & 3U};
    bool is_empty = row->kind == STRATA_ROW_SAME && is_silent(served->compared[0], row->before) &&
                    is_silent(served->compared[1], row->after);
    if (!is_empty) keep_row(served, own, row->kind, row->reason);
    add_asides_after(served, row);
}

static void add_side(ServedListing *served, const strata_diff *diff) {
    token_diff_init(&served->token_diff, served->compared[0]->listing,
                    served->compared[1]->listing);
    served->arena.failed |= served->token_diff.failed;
    add_general_notes(served);
    const strata_change *change;
    for (uint32_t i = 0; (change = strata_diff_function_at(diff, i)); i++) {
        uint32_t index = served->is_after ? change->after_section : change->before_section;
        const Section *section = strata_listing_section(served->listing, index);
        if (i) add_row(served, (ListingRow){.kind = ROW_BLANK});
        add_section_row(served, section && section->name, (ListingRow){index, .kind = ROW_HEADING});
        if (change->before || change->after)
            add_section_row(served, section && section->summary,
                            (ListingRow){index, .kind = ROW_SUMMARY});
        for (uint32_t j = 0; j < change->row_count; j++)
            add_diff_row(served, strata_diff_row_at(diff, change->first_row + j));
    }
}

/* Creating and releasing */

/* With no rows yet, and no hold on the listing. Running out of memory may set `arena.failed`. */
static ServedListing *create_empty(Listing *listing, RowOptions options) {
    ServedListing *served = malloc(sizeof *served);
    if (!served) return NULL;
    *served = (ServedListing){
        .listing = listing,
        .options = options,
        .columns = encoding_columns_measure(listing, 0, (uint32_t)listing->lines.count),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .spans = {.listing = listing, .options = &served->options, .sources = &served->sources},
        .tokenizer = strata_tokenizer_create(listing->syntax, NULL),
        .holders = 1,
    };
    served->lines = arena_new(&served->arena, LineRows, listing->lines.count);
    served->arena.failed |= !served->tokenizer;
    return served;
}

/* The page's editor can't have fewer than one row. */
static ServedListing *finish(ServedListing *served, Error *error) {
    if (served && served->rows.count == 0) add_row(served, (ListingRow){.kind = ROW_BLANK});
    if (served && !served->arena.failed) return served;
    served_listing_release(served);
    error_set_no_memory(error);
    return NULL;
}

/* Whether the source pane has a file to show. If not, only the rows say where code came from. */
static bool has_readable_source(ServedListing *served) {
    const Listing *listing = served->listing;
    for (size_t i = 0; i < listing->lines.count; i++) {
        const Position *position =
            strata_listing_position(listing, listing->lines.items[i].position);
        while (position && position->caller != STRATA_NONE)
            position = &listing->positions.items[position->caller];
        Str text;
        if (position && position->line)
            return position_source_text(&served->sources, position, &text);
    }
    return false;
}

ServedListing *served_listing_create(Listing *listing, PaneLayout pane, Error *error) {
    /* The page scrolls and folds, so it leaves nothing out. */
    RowOptions options = {.whole = true,
                          .has_source_pane = true,
                          .note_width = pane.is_narrow ? NARROW_REMARKS : WIDE_REMARKS};
    ServedListing *served = create_empty(listing, options);
    options.omits_source = served && pane.is_beside_source && has_readable_source(served);
    if (!served) strata_listing_destroy(listing);
    else if (!rows_lay_out(listing, &options, &(RowSink){add_arrows, add_row, served}))
        served->arena.failed = true;
    served = finish(served, error);
    if (served) index_lines(served);
    return served;
}

ServedListing *served_listing_create_side(ServedListing *const compared[2], const strata_diff *diff,
                                          bool is_after, Error *error) {
    ServedListing *served = create_empty(compared[is_after]->listing, compared[is_after]->options);
    for (size_t i = 0; served && i < 2; i++) {
        served->is_after = is_after;
        served->compared[i] = served_listing_owner(compared[i]);
        served->compared[i]->holders++;
    }
    if (served && !served->arena.failed) add_side(served, diff);
    return finish(served, error);
}

void served_listing_release(ServedListing *served) {
    if (!served || --served->holders) return;
    if (served_listing_owner(served) == served) strata_listing_destroy(served->listing);
    for (size_t i = 0; i < 2; i++) served_listing_release(served->compared[i]);
    token_diff_deinit(&served->token_diff);
    array_deinit(&served->rows);
    array_deinit(&served->changes);
    array_deinit(&served->arrows);
    array_deinit(&served->branches);
    pthread_mutex_destroy(&served->lock);
    span_writer_deinit(&served->spans);
    source_files_deinit(&served->sources);
    strata_tokenizer_destroy(served->tokenizer);
    map_deinit(&served->definitions);
    arena_deinit(&served->arena);
    free(served);
}
