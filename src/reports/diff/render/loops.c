/* The table of a function's loops that stands before its rows, and the words for one loop. */
#include "analysis/loops/loops.h"
#include "base/text/path.h"
#include "render/palette.h"
#include "reports/diff/render/render.h"

/* Of a longer chain of inlined calls, only the outermost are named. */
#define MAX_CALLS_NAMED 3

static void append_place(Buffer *out, const StatementPlace *place, const StatementPlace *previous) {
    if (!previous || strcmp(place->file, previous->file) != 0)
        source_append_shown(out, path_name(str_of(place->file)), 0);
    buffer_printf(out, ":%u", place->line);
}

void loop_append_place(Buffer *out, const LoopChange *change) {
    const StatementPlace *place = (change->after ? change->after : change->before)->statement;
    if (!place) {
        buffer_puts(out, "no source");
        return;
    }
    append_place(out, place, NULL);
    size_t calls = 0;
    for (const StatementPlace *call = place->call; call; call = call->call) calls++;
    if (calls) buffer_puts(out, calls > MAX_CALLS_NAMED ? " from …, " : " from ");
    for (const StatementPlace *call = place->call; call; call = call->call, calls--) {
        if (calls > MAX_CALLS_NAMED) continue;
        append_place(out, call, place);
        if (calls > 1) buffer_puts(out, ", ");
        place = call;
    }
}

/* ---- The cells. Each of these appends one side's, or nothing if it has nothing to say. ---- */

void loop_append_kind(Buffer *out, const ComparedLoop *loop) {
    if (loop->kind != STRATA_LOOP_SCALAR && loop->summary->scalable) buffer_puts(out, "scalable ");
    else if (loop->vector_bits) buffer_printf(out, "%u-bit ", loop->vector_bits);
    buffer_puts(out, loop_kind_name(loop->kind));
}

static void append_instructions(Buffer *out, const ComparedLoop *loop) {
    buffer_decimal(out, loop->summary->instructions);
}

static void append_stack_loads(Buffer *out, const ComparedLoop *loop) {
    buffer_decimal(out, loop->summary->stack_loads);
}

static void append_stack_stores(Buffer *out, const ComparedLoop *loop) {
    buffer_decimal(out, loop->summary->stack_stores);
}

static void append_calls(Buffer *out, const ComparedLoop *loop) {
    buffer_decimal(out, loop->summary->calls);
}

static void append_versions(Buffer *out, const ComparedLoop *loop) {
    buffer_decimal(out, loop->machine_loops);
}

static void append_elements(Buffer *out, const ComparedLoop *loop) {
    if (loop->elements) buffer_decimal(out, loop->elements);
}

static void append_cycles(Buffer *out, const ComparedLoop *loop) {
    if (loop->cycles > 0) buffer_fixed(out, loop->cycles, 2);
}

static void append_cycles_each(Buffer *out, const ComparedLoop *loop) {
    if (loop->cycles > 0 && loop->elements) buffer_fixed(out, loop->cycles / loop->elements, 2);
}

/* A column is left out if all that it would have is `dull`. */
static const struct {
    const char *heading, *dull;
    void (*append)(Buffer *out, const ComparedLoop *loop);
} columns[] = {
    {"loop", "", NULL},
    {"kind", "", loop_append_kind},
    {"versions", "1", append_versions},
    {"elements", "1", append_elements},
    {"instructions", "", append_instructions},
    {"stack loads", "0", append_stack_loads},
    {"stack stores", "0", append_stack_stores},
    {"calls", "0", append_calls},
    {"cycles", "", append_cycles},
    {"for each element", "", append_cycles_each},
};

#define COLUMN_COUNT COUNT_OF(columns)

typedef struct {
    Buffer cell, other;
    size_t widths[COLUMN_COUNT]; /* 0 for a column that is left out */
} LoopTable;

static Str fill_cell(LoopTable *table, const LoopChange *change, size_t column) {
    Buffer *cell = &table->cell, *after = &table->other;
    cell->size = after->size = 0;
    if (column == 0) {
        loop_append_place(cell, change);
        return buffer_view(cell);
    }
    if (column == 1 && change->kind != STRATA_ROW_CHANGED)
        buffer_puts(cell, change->after ? "new: " : "gone: ");
    columns[column].append(cell, change->before ? change->before : change->after);
    if (!change->before || !change->after) return buffer_view(cell);
    columns[column].append(after, change->after);
    if (!str_equal(buffer_view(cell), buffer_view(after)))
        buffer_printf(cell, "%s → %s", cell->size ? "" : "?",
                      after->size ? buffer_text(after) : "?");
    return buffer_view(cell);
}

static void measure_columns(LoopTable *table, const LoopChange *const *loops) {
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        size_t width = text_width(str_of(columns[column].heading));
        bool is_shown = false;
        for (const LoopChange *const *loop = loops; *loop; loop++) {
            if ((*loop)->kind == STRATA_ROW_SAME) continue;
            Str cell = fill_cell(table, *loop, column);
            is_shown |= cell.size && !str_is(cell, columns[column].dull);
            width = MAX(width, text_width(cell));
        }
        table->widths[column] = is_shown ? width : 0;
    }
}

static const char *color_of(const LoopChange *change) {
    if (!change) return COLOR_FAINT;
    int gain = loop_change_in_vectors(change);
    return gain > 0 ? COLOR_ADDED : gain < 0 ? COLOR_REMOVED : NULL;
}

/* For NULL, the headings. */
static void put_table_row(DiffRenderer *renderer, LoopTable *table, const LoopChange *change) {
    Buffer *out = &renderer->renderer.out;
    for (size_t column = 0, gap = 2; column < COLUMN_COUNT; column++) {
        if (table->widths[column] == 0) continue;
        Str cell = change ? fill_cell(table, change, column) : str_of(columns[column].heading);
        if (cell.size) {
            buffer_repeat(out, ' ', gap);
            paint(out, renderer->options.color ? color_of(change) : NULL, cell);
            gap = 0;
        }
        gap += 2 + table->widths[column] - MIN(text_width(cell), table->widths[column]);
    }
    buffer_char(out, '\n');
}

void render_loops(DiffRenderer *renderer, const Change *change) {
    if (!change->loops) return;
    Buffer *out = &renderer->renderer.out;
    LoopTable table = {0};
    measure_columns(&table, change->loops);
    bool has_rows = table.widths[0] > 0;
    if (has_rows) put_table_row(renderer, &table, NULL);
    size_t same = 0;
    for (const LoopChange *const *loop = change->loops; *loop; loop++) {
        if ((*loop)->kind == STRATA_ROW_SAME) same++;
        else put_table_row(renderer, &table, *loop);
    }
    if (same)
        buffer_printf(out, "  %zu %sloop%s the same\n", same, has_rows ? "more " : "",
                      same == 1 ? " is" : "s are");
    buffer_char(out, '\n');
    out->failed |= table.cell.failed || table.other.failed;
    buffer_deinit(&table.cell);
    buffer_deinit(&table.other);
}
