/* A report of sizes as a table: numbers first, since names may be long. */
#include "base/text/escape.h"
#include "base/text/path.h"
#include "render/palette.h"
#include "render/place.h"
#include "reports/size/sizes.h"

#include <inttypes.h>

/* After a name, a longer path loses its first folders. */
#define MAX_PLACE_WIDTH 32

typedef enum {
    CELL_BYTES,
    CELL_SHARE,
    CELL_BEFORE,
    CELL_AFTER,
    CELL_MEMORY,
    CELL_INCLUSIVE,
    CELL_COUNT,
    CELL_KINDS,
} SizeCell;

typedef struct {
    Renderer *renderer;
    const strata_size_total *total;
    bool is_growth;
    const char *headings[CELL_KINDS]; /* NULL for a column that the table lacks */
    size_t widths[CELL_KINDS];
    const char *folder;
    Buffer cell;
} SizeColumns;

/* With commas between the thousands. */
static void put_number(Buffer *out, uint64_t number) {
    if (number < 1000) {
        buffer_decimal(out, number);
        return;
    }
    put_number(out, number / 1000);
    buffer_printf(out, ",%03u", (unsigned)(number % 1000));
}

static void put_amount(Buffer *out, int64_t amount, bool is_change) {
    if (is_change && amount) buffer_char(out, amount < 0 ? '-' : '+');
    put_number(out, (uint64_t)imaxabs(amount));
}

static void put_percentage(Buffer *out, int64_t part, int64_t whole, bool is_change) {
    if (whole == 0) return;
    if (is_change && part) buffer_char(out, part < 0 ? '-' : '+');
    buffer_fixed(out, 100.0 * (double)imaxabs(part) / (double)whole, 1);
    buffer_char(out, '%');
}

static void put_cell(Buffer *out, const SizeColumns *table, const SizeRow *row, SizeCell cell) {
    bool is_growth = table->is_growth;
    int64_t optional = 0;
    switch (cell) {
    case CELL_BYTES: put_amount(out, row->bytes, is_growth); break;
    case CELL_SHARE:
        if (!is_growth) put_percentage(out, row->bytes, table->total->bytes, false);
        else if (!row->before || !row->after) buffer_puts(out, row->after ? "new" : "gone");
        else put_percentage(out, row->bytes, row->before->bytes, true);
        break;
    case CELL_BEFORE: put_amount(out, row->before ? row->before->bytes : 0, false); break;
    case CELL_AFTER: put_amount(out, row->after ? row->after->bytes : 0, false); break;
    case CELL_MEMORY: optional = row->memory_bytes; break;
    case CELL_INCLUSIVE: optional = row->inclusive_bytes; break;
    default: optional = row->count; break;
    }
    if (optional) put_amount(out, optional, is_growth);
}

static Str cell_text(SizeColumns *table, const SizeRow *row, SizeCell cell) {
    table->cell.size = 0;
    put_cell(&table->cell, table, row, cell);
    return buffer_view(&table->cell);
}

static void choose_columns(SizeColumns *table) {
    static const char *const counted[] = {
        [STRATA_SIZE_BY_TEMPLATE] = "instances",
        [STRATA_SIZE_BY_INLINED] = "copies",
        [STRATA_SIZE_BY_UNIT] = "functions",
        [STRATA_SIZE_BY_NAMESPACE] = "symbols",
        [STRATA_SIZE_BY_DATA] = NULL,
    };
    const char **headings = table->headings;
    headings[CELL_BYTES] = table->is_growth ? "growth" : "bytes";
    headings[CELL_SHARE] = table->is_growth ? "" : "share";
    if (table->is_growth) headings[CELL_BEFORE] = "before", headings[CELL_AFTER] = "after";
    if (table->total->measure == STRATA_MEASURE_FILE) headings[CELL_MEMORY] = "in memory";
    if (table->total->by == STRATA_SIZE_BY_INLINED) headings[CELL_INCLUSIVE] = "inclusive";
    headings[CELL_COUNT] = counted[table->total->by];
    for (SizeCell cell = 0; cell < CELL_KINDS; cell++)
        table->widths[cell] = str_of(headings[cell]).size;
}

static void widen_columns(SizeColumns *table, const SizeRow *row) {
    for (SizeCell cell = 0; cell < CELL_KINDS; cell++) {
        size_t width = table->headings[cell] ? cell_text(table, row, cell).size : 0;
        table->widths[cell] = MAX(table->widths[cell], width);
    }
}

static void set_color(const SizeColumns *table, const char *color) {
    if (table->renderer->options.color) buffer_puts(&table->renderer->out, color);
}

static void put_aligned(const SizeColumns *table, SizeCell cell, Str text) {
    Buffer *out = &table->renderer->out;
    buffer_repeat(out, ' ', table->widths[cell] - MIN(text.size, table->widths[cell]));
    buffer_str(out, text);
    buffer_puts(out, "  ");
}

static void put_cells(SizeColumns *table, const SizeRow *row) {
    for (SizeCell cell = 0; cell < CELL_KINDS; cell++) {
        if (!table->headings[cell]) continue;
        bool is_colored = cell == CELL_BYTES && table->is_growth && row->bytes;
        if (is_colored) set_color(table, row->bytes > 0 ? COLOR_ADDED : COLOR_REMOVED);
        put_aligned(table, cell, cell_text(table, row, cell));
        if (is_colored) set_color(table, COLOR_RESET);
    }
}

/* What follows a name: how many symbols the row has, its section and its place. */
static void put_details(Buffer *out, const SizeColumns *table, const SizeRow *row) {
    strata_size_grouping by = table->total->by;
    if ((by == STRATA_SIZE_BY_FUNCTION || by == STRATA_SIZE_BY_DATA) && !table->is_growth &&
        row->count > 1)
        buffer_printf(out, "  %" PRId64 " symbols", row->count);
    if (row->section) {
        buffer_puts(out, "  ");
        escape_terminal(out, str_of(row->section));
    }
    if (!row->file) return;
    buffer_puts(out, "  ");
    place_append(out, row->file, row->line, table->folder, MAX_PLACE_WIDTH);
}

static void put_row(SizeColumns *table, const SizeRow *row) {
    Buffer *out = &table->renderer->out;
    put_cells(table, row);
    Str name = short_names_get(&table->renderer->names, str_of(row->name));
    if (row->is_remainder) set_color(table, COLOR_FAINT);
    escape_terminal(out,
                    path_is_absolute(name) ? path_from_folder(name, str_of(table->folder)) : name);
    set_color(table, COLOR_FAINT);
    if (!row->is_remainder) put_details(out, table, row);
    set_color(table, COLOR_RESET);
    buffer_char(out, '\n');
}

static void put_headings(const SizeColumns *table) {
    set_color(table, COLOR_HEADING);
    for (SizeCell cell = 0; cell < CELL_KINDS; cell++)
        if (table->headings[cell]) put_aligned(table, cell, str_of(table->headings[cell]));
    bool is_inlined = table->total->by == STRATA_SIZE_BY_INLINED;
    buffer_puts(&table->renderer->out,
                is_inlined ? "inlined function" : strata_size_grouping_name(table->total->by));
    set_color(table, COLOR_RESET);
    buffer_char(&table->renderer->out, '\n');
}

/* The last row says what was counted, and how much that leaves out. */
static void put_total(SizeColumns *table, const SizeRow *row) {
    static const char *const measured[] = {
        [STRATA_MEASURE_FILE] = "the whole file",
        [STRATA_MEASURE_CODE] = "all code",
        [STRATA_MEASURE_DATA] = "all data in memory",
        [STRATA_MEASURE_MEMORY] = "all code and data in memory",
    };
    Buffer *out = &table->renderer->out;
    const strata_size_total *total = table->total;
    const strata_size_total *latest = total->after ? total->after : total;
    put_cells(table, row);
    set_color(table, COLOR_HEADING);
    buffer_puts(out, measured[total->measure]);
    set_color(table, COLOR_RESET);
    if (latest->objects > 1)
        buffer_printf(out, ", of %" PRId64 " unlinked objects", latest->objects);
    if (total->measure != STRATA_MEASURE_FILE && !table->is_growth && total->file_bytes) {
        buffer_puts(out, "; the file has ");
        put_number(out, (uint64_t)total->file_bytes);
        buffer_puts(out, " bytes");
    }
    buffer_char(out, '\n');
}

void sizes_write_text(const ShownSizes *shown, Renderer *renderer) {
    const strata_size_total *total = &shown->sizes->total;
    SizeColumns table = {renderer, total, .is_growth = total->before};
    table.folder = renderer_folder(renderer);
    SizeRow sum = {.bytes = total->bytes, .memory_bytes = total->memory_bytes};
    SizeRow before = {.bytes = total->before ? total->before->bytes : 0};
    SizeRow after = {.bytes = total->after ? total->after->bytes : 0};
    if (table.is_growth) sum.before = &before, sum.after = &after;

    choose_columns(&table);
    widen_columns(&table, &sum);
    const SizeRow *row;
    for (size_t i = 0; (row = shown_size_row(shown, i)); i++) widen_columns(&table, row);
    put_headings(&table);
    for (size_t i = 0; (row = shown_size_row(shown, i)) && renderer_continue(renderer); i++)
        put_row(&table, row);
    put_total(&table, &sum);
    renderer->out.failed |= table.cell.failed;
    buffer_deinit(&table.cell);
}
