/* One function's rows for a terminal: side by side, or with what was removed above what was added.
 * Each line becomes a cell of plain text, with a further line for each of its notes. */
#include "base/text/path.h"
#include "render/own_source.h"
#include "render/palette.h"
#include "render/spelling.h"
#include "reports/diff/render/render.h"

#define CONTEXT_ROWS 3
/* Fewer rows than this are shown rather than counted. */
#define LEAST_GAP 3
#define LEAST_COLUMN 20
#define BYTES_COLUMN 24
#define MAX_SOURCE_WIDTH 100

typedef struct {
    DiffRenderer *renderer;
    const Diff *diff;
    Buffer *out;
    Buffer cells[SIDE_COUNT];
    LineSpelling spellings[SIDE_COUNT]; /* of the line in each cell */
    /* Where in each cell its line starts, and that line if its changed tokens are to stand out. */
    size_t line_starts[SIDE_COUNT];
    uint32_t changed_lines[SIDE_COUNT];
    size_t column; /* the width of each side; 0 if they are not side by side */
    const Position *shown_position;
} DiffPrinter;

static void put_painted(DiffPrinter *printer, const char *color, Str text) {
    paint(printer->out, printer->renderer->options.color && text.size ? color : NULL, text);
}

/* A piece of a side's cell. In colour, what its line does not share with the other side's stands
 * out. */
static void put_piece(DiffPrinter *printer, size_t side, const char *color, Str piece) {
    uint32_t line = printer->changed_lines[side];
    if (line != STRATA_NONE && piece.size) {
        const Tokens *changed = token_diff_find(&printer->renderer->token_diff, side, line);
        const char *piece_end = piece.data + piece.size;
        const char *text = printer->cells[side].data + printer->line_starts[side];
        for (size_t i = 0; i < changed->count; i++) {
            Token token = line_spelling_place(&printer->spellings[side], changed->items[i]);
            const char *start = MAX(text + token.offset, piece.data);
            const char *end = MIN(text + token.offset + token.size, piece_end);
            if (start >= end) continue;
            put_painted(printer, color, str_between(piece.data, start));
            put_painted(printer, side == BEFORE ? COLOR_REMOVED_TOKEN : COLOR_ADDED_TOKEN,
                        str_between(start, end));
            piece = str_between(end, piece_end);
        }
    }
    put_painted(printer, color, piece);
}

static void append_encoding(Buffer *cell, const Listing *listing, const Line *line) {
    if (listing->view != STRATA_VIEW_MACHINE) return;
    size_t start = cell->size;
    if (line->encoding != STRATA_NONE && line->kind == STRATA_LINE_INSTRUCTION) {
        const Encoding *encoding = &listing->encodings.items[line->encoding];
        buffer_hex(cell, encoding->address, 6);
        buffer_char(cell, ' ');
        for (size_t i = 0; i < encoding->size; i++) buffer_hex(cell, encoding->bytes[i], 2);
    }
    buffer_repeat(cell, ' ', BYTES_COLUMN - MIN(cell->size - start, BYTES_COLUMN - 1));
}

static void append_notes(Buffer *cell, const Listing *listing, uint32_t line) {
    for (size_t i = listing_first_note_from(listing, line);
         i < listing->notes.count && listing->notes.items[i].line == line; i++) {
        const Note *note = &listing->notes.items[i];
        buffer_puts(cell, "\n    ; ");
        if (note->kind != STRATA_NOTE_PLAIN)
            buffer_printf(cell, "%s: ", note_kind_name(note->kind));
        Str text = str_of(note->text);
        source_append_shown(cell, str_cut(&text, '\n'), 0);
    }
}

static Str fill_cell(DiffPrinter *printer, const DiffRow *row, size_t side) {
    const Listing *listing = printer->diff->listings[side];
    Buffer *cell = &printer->cells[side];
    cell->size = 0;
    bool has_changed_tokens = printer->renderer->options.color && row->kind == STRATA_ROW_CHANGED;
    printer->changed_lines[side] = has_changed_tokens ? row_line(row, side) : STRATA_NONE;
    if (row_line(row, side) == STRATA_NONE) return (Str){0};
    const Line *line = &listing->lines.items[row_line(row, side)];
    append_encoding(cell, listing, line);
    const Position *position = strata_listing_position(listing, line->position);
    if (line->kind == STRATA_LINE_SOURCE && position) {
        source_append_shown(cell, path_name(str_of(position->file)), 0);
        buffer_printf(cell, ":%u  ", position->line);
    }
    printer->line_starts[side] = cell->size;
    LineSpelling *spelling = &printer->spellings[side];
    line_spelling_find(spelling, listing, line, &printer->renderer->renderer.names);
    buffer_str(cell, spelling->text);
    if (cell->failed) printer->changed_lines[side] = STRATA_NONE;
    if (row->reason && side == AFTER) buffer_printf(cell, "  ← %s", row->reason);
    if (!listing->plain || line->kind == STRATA_LINE_SOURCE)
        append_notes(cell, listing, row_line(row, side));
    return buffer_view(cell);
}

static const char *color_of(const DiffRow *row, size_t side) {
    if (row->kind == STRATA_ROW_SAME) return NULL;
    return side == BEFORE ? COLOR_REMOVED : COLOR_ADDED;
}

static Str sign_of(const DiffRow *row, size_t side) {
    if (row->kind == STRATA_ROW_SAME || row_line(row, side) == STRATA_NONE) return STR("  ");
    return side == BEFORE ? STR("- ") : STR("+ ");
}

/* Takes a line of a cell, or as much of it as fits: cutting it short could hide the difference. */
static Str take_fitting(Str *cell, size_t width) {
    size_t size = 0;
    for (; size < cell->size && cell->data[size] != '\n' && width; width--)
        size += MAX(utf8_sequence_size(str_skip(*cell, size)), 1);
    Str piece = str_take(*cell, size);
    *cell = str_skip(*cell, size);
    str_consume(cell, "\n");
    return piece;
}

static void put_side_by_side(DiffPrinter *printer, const DiffRow *row) {
    Str cells[] = {fill_cell(printer, row, BEFORE), fill_cell(printer, row, AFTER)};
    for (bool is_first = true; is_first || cells[BEFORE].size || cells[AFTER].size;
         is_first = false) {
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            Str piece = take_fitting(&cells[side], printer->column - 2);
            put_painted(printer, color_of(row, side), is_first ? sign_of(row, side) : STR("  "));
            put_piece(printer, side, color_of(row, side), piece);
            if (side == AFTER) break;
            buffer_repeat(printer->out, ' ',
                          printer->column - 2 - MIN(text_width(piece), printer->column - 2));
            put_painted(printer, COLOR_FAINT, STR(" │"));
            buffer_char(printer->out, ' ');
        }
        row_end_text(printer->out);
    }
}

static void put_cell(DiffPrinter *printer, Str cell, Str sign, const char *color) {
    do {
        put_painted(printer, color, sign);
        put_painted(printer, color, str_cut(&cell, '\n'));
        row_end_text(printer->out);
    } while (cell.size);
}

/* Notes are no part of the code, but where they differ they explain it: float 1.5, float 2.5. */
static void put_common_row(DiffPrinter *printer, const DiffRow *row) {
    Str notes[] = {fill_cell(printer, row, BEFORE), fill_cell(printer, row, AFTER)};
    str_cut(&notes[BEFORE], '\n');
    put_cell(printer, str_cut(&notes[AFTER], '\n'), STR("  "), NULL);
    bool are_equal = str_equal(notes[BEFORE], notes[AFTER]);
    for (size_t side = are_equal; side < SIDE_COUNT; side++) {
        for (Str note; str_next_line(&notes[side], &note);) {
            str_consume(&note, "    ; ");
            put_painted(printer, COLOR_FAINT, STR("      ; "));
            if (!are_equal)
                put_painted(printer, COLOR_FAINT,
                            side == BEFORE ? STR("before: ") : STR("after: "));
            put_cell(printer, note, (Str){0}, COLOR_FAINT);
        }
    }
}

static bool is_common(const DiffRow *row) {
    return row->kind == STRATA_ROW_SAME && row->before != STRATA_NONE && row->after != STRATA_NONE;
}

/* The source line that a row came from, unless it is the one shown last. */
static void put_source(DiffPrinter *printer, const DiffRow *row) {
    size_t side = row->after == STRATA_NONE ? BEFORE : AFTER;
    const Listing *listing = printer->diff->listings[side];
    const Line *line = &listing->lines.items[row_line(row, side)];
    const Position *position = strata_listing_position(
        listing,
        listing->full_debug_info ? line->position : own_source_find(listing, line->position).own);
    if (!position || !position->line || listing->plain || line->kind == STRATA_LINE_SOURCE ||
        positions_share_line(printer->shown_position, position))
        return;
    printer->shown_position = position;
    Buffer *cell = &printer->cells[side];
    cell->size = 0;
    source_append_shown(cell, path_name(str_of(position->file)), 0);
    buffer_printf(cell, ":%u", position->line);
    Str text;
    if (position_source_text(&printer->renderer->renderer.sources, position, &text)) {
        buffer_puts(cell, "  ");
        source_append_shown(cell, str_trim(text), 0);
    }
    text = buffer_view(cell);
    put_cell(printer, take_fitting(&text, MAX_SOURCE_WIDTH), STR("    ; "), COLOR_FAINT);
}

/* Among changes, a label that only one side has takes that side's sign. */
static void put_half(DiffPrinter *printer, DiffRow row, size_t side, bool is_among_changes) {
    if (row_line(&row, side) == STRATA_NONE) return;
    Str cell = fill_cell(printer, &row, side);
    if (is_among_changes) row.kind = STRATA_ROW_CHANGED;
    do {
        put_painted(printer, color_of(&row, side), sign_of(&row, side));
        put_piece(printer, side, color_of(&row, side), str_cut(&cell, '\n'));
        row_end_text(printer->out);
    } while (cell.size);
}

/* Writes a run of rows, none of which has the same line on both sides. */
static void put_run(DiffPrinter *printer, const DiffRow *first, const DiffRow *end) {
    const DiffRow *change = first;
    while (change < end && change->kind == STRATA_ROW_SAME) change++;
    bool has_changes = change < end;
    if (has_changes) put_source(printer, change);
    for (size_t side = 0; side < (printer->column ? 1 : SIDE_COUNT); side++) {
        for (const DiffRow *row = first;
             row < end && renderer_continue(&printer->renderer->renderer); row++) {
            if (printer->column) put_side_by_side(printer, row);
            else put_half(printer, *row, side, has_changes);
        }
    }
}

static void put_rows(DiffPrinter *printer, const DiffRow *row, const DiffRow *end) {
    while (row < end && renderer_continue(&printer->renderer->renderer)) {
        const DiffRow *first = row;
        while (row < end && !is_common(row)) row++;
        if (row > first) put_run(printer, first, row);
        else (printer->column ? put_side_by_side : put_common_row)(printer, row++);
    }
}

static void put_gap(DiffPrinter *printer, size_t count) {
    Buffer *cell = &printer->cells[BEFORE];
    cell->size = 0;
    buffer_printf(cell, "⋮ %zu lines the same", count);
    put_cell(printer, buffer_view(cell), STR("    "), COLOR_FAINT);
    printer->shown_position = NULL;
}

/* The width of each side: half of the screen, or less if no line needs that much. */
static size_t choose_column(DiffPrinter *printer, const DiffRow *rows, size_t count) {
    size_t width = printer->renderer->options.width, widest = LEAST_COLUMN;
    if (width == 0) return 0;
    for (size_t i = 0; i < count; i++)
        for (size_t side = 0; side < SIDE_COUNT; side++)
            for (Str cell = fill_cell(printer, &rows[i], side), line; str_next_line(&cell, &line);)
                widest = MAX(widest, 2 + text_width(line));
    return MIN(widest, (MAX(width, 2 * LEAST_COLUMN + 3) - 3) / 2);
}

/* The column that a side's operands are aligned in, or 0. A prefix, as in `lock add`, has one space
 * after it, and so has the longest mnemonic; only a wider gap is sure to be padding. */
static uint32_t find_operand_column(const Listing *listing, const DiffRow *rows, size_t count,
                                    size_t side) {
    uint32_t column = 0;
    for (size_t i = 0; i < count && !listing->plain && syntax_is_assembly(listing->syntax); i++) {
        if (row_line(&rows[i], side) == STRATA_NONE) continue;
        const Line *line = &listing->lines.items[row_line(&rows[i], side)];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        Token token = {0};
        for (uint32_t k = 0; listing_next_token(listing, line, &k, &token);)
            if (token.blank && token.offset && token.size > 1)
                column = MIN(column ?: UINT32_MAX, token.offset + token.size);
    }
    return column;
}

/* Each function is laid out for its own longest mnemonic, but here the two share one column. */
static void align_operands(DiffPrinter *printer, const DiffRow *rows, size_t count) {
    LineSpelling *spellings = printer->spellings;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        spellings[side].operand_column =
            find_operand_column(printer->diff->listings[side], rows, count, side);
    spellings[BEFORE].new_operand_column = spellings[AFTER].new_operand_column =
        MAX(spellings[BEFORE].operand_column, spellings[AFTER].operand_column);
}

static bool repeats_title(const Diff *diff, const Change *change, const DiffRow *row) {
    if (!is_common(row) || !change->name) return false;
    Str text = listing_text(diff->listings[AFTER], &diff->listings[AFTER]->lines.items[row->after]);
    return str_consume(&text, change->name) && str_is(text, ":");
}

void render_rows(DiffRenderer *renderer, const Diff *diff, const Change *change) {
    if (change->row_count == 0) return;
    DiffPrinter printer = {renderer, diff, .out = &renderer->renderer.out};
    const DiffRow *rows = diff->rows.items + change->first_row;
    size_t count = change->row_count, shown = 0;
    if (repeats_title(diff, change, rows)) rows++, count--;
    printer.column = choose_column(&printer, rows, count);
    if (!printer.column) align_operands(&printer, rows, count);
    for (size_t start = 0, end; start < count && !renderer->options.whole; start = end + 1) {
        for (end = start; end < count && rows[end].kind == STRATA_ROW_SAME;) end++;
        size_t lead = start ? CONTEXT_ROWS : 0, trail = end < count ? CONTEXT_ROWS : 0;
        if (end - start < lead + LEAST_GAP + trail) continue;
        put_rows(&printer, rows + shown, rows + start + lead);
        put_gap(&printer, end - start - lead - trail);
        shown = end - trail;
    }
    put_rows(&printer, rows + shown, rows + count);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        printer.out->failed |= printer.cells[side].failed || printer.spellings[side].buffer.failed;
        line_spelling_deinit(&printer.spellings[side]);
        buffer_deinit(&printer.cells[side]);
    }
}
