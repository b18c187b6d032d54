/* A comparison of two profiles for a terminal: tables of the whole, of functions and of loops. */
#include "analysis/loops/loops.h"
#include "base/text/escape.h"
#include "base/text/wording.h"
#include "names/names.h"
#include "render/place.h"
#include "render/terminal.h"
#include "reports/hot/compare/compare.h"
#include "reports/hot/loops.h"

#include <inttypes.h>
#include <math.h>

#define MAX_PATH_WIDTH 32
/* From this factor on, a change is told as one, and not as a percentage. */
#define LEAST_FACTOR 1.5

/* Those before the trend are figures, and so end in a column. */
enum {
    CELL_BEFORE,
    CELL_BEFORE_SHARE,
    CELL_AFTER,
    CELL_AFTER_SHARE,
    CELL_CHANGE,
    CELL_TREND,
    CELL_NAME,
    CELL_PLACE,
    CELL_NOTE,
    CELL_COUNT,
};

typedef struct {
    const char *cells[CELL_COUNT];
    const strata_cost_change *change; /* NULL in a heading */
} ChangeRow;

typedef struct {
    const ProfileDiff *diff;
    const strata_profile_render_options *options;
    Terminal terminal;
    const char *folder;
    double unit; /* one for all the weights, so that they compare at a glance */
    const char *unit_name;
    ARRAY(ChangeRow) rows;
    Buffer scratch;
    Arena arena;
} ChangeTable;

static const char *take_cell(ChangeTable *table) {
    const char *cell = arena_text(&table->arena, buffer_view(&table->scratch));
    table->scratch.size = 0;
    return cell;
}

/* The largest unit in which the larger total has three digits or more before its point. No clock is
 * sampled finely enough for less than milliseconds. */
static void choose_unit(ChangeTable *table) {
    static const char *const times[] = {" ms", " s", NULL};
    static const char *const counts[] = {"", " k", " M", " G", NULL};
    const strata_cost_change *total = &table->diff->total.public;
    double most = MAX(total->before->weight, total->after->weight);
    const char *const *name = table->diff->is_time ? times : counts;
    for (table->unit = table->diff->is_time ? 1e6 : 1; name[1] && most >= 1e5 * table->unit; name++)
        table->unit *= 1000;
    table->unit_name = *name;
}

static const char *weight_cell(ChangeTable *table, double weight) {
    if (table->unit > 1) buffer_fixed(&table->scratch, weight / table->unit, 1);
    else buffer_decimal(&table->scratch, (uint64_t)round(weight));
    buffer_puts(&table->scratch, table->unit_name);
    return take_cell(table);
}

static void set_cost_cells(ChangeTable *table, const strata_cost_change *change,
                           const strata_cost *cost, const char *cells[2]) {
    cells[0] = cost || change->trend != STRATA_TREND_UNKNOWN
                   ? weight_cell(table, cost ? cost->weight : 0)
                   : "?";
    if (!cost || cost->weight <= 0 || change == &table->diff->total.public) return;
    buffer_fixed(&table->scratch, cost->share, 1);
    buffer_char(&table->scratch, '%');
    cells[1] = take_cell(table);
}

static const char *trend_cell(ChangeTable *table, const strata_cost_change *change) {
    if (change->trend == STRATA_TREND_NOISE) return "within noise";
    bool is_less = change->trend == STRATA_TREND_LESS;
    double before = change->before ? change->before->weight : 0, after = before + change->change;
    if (MIN(before, after) < 1) return is_less ? "gone" : "new";
    double factor = MAX(before, after) / MIN(before, after);
    if (factor < LEAST_FACTOR) {
        buffer_fixed(&table->scratch, 100 * fabs(change->change) / before, 1);
        buffer_puts(&table->scratch, is_less ? "% less" : "% more");
    } else {
        buffer_fixed(&table->scratch, factor, 1);
        buffer_puts(&table->scratch, table->diff->is_time ? (is_less ? "× faster" : "× slower")
                                                          : (is_less ? "× fewer" : "× more"));
    }
    return take_cell(table);
}

static const char *name_cell(ChangeTable *table, const strata_cost_change *change) {
    Buffer name = {0};
    const char *inlined = cost_change_latest(change)->inlined_linkage_name;
    if (inlined &&
        !symbols_share_original(inlined, cost_change_latest(change)->function->linkage_name)) {
        if (table->options->details & STRATA_DETAIL_FULL_NAMES)
            name_append_readable(&name, str_of(inlined));
        else short_name_append_bare(&name, str_of(inlined));
        buffer_puts(&name, " in ");
    }
    buffer_str(&name, short_names_get(&table->terminal.renderer->names, str_of(change->name)));
    escape_terminal(&table->scratch, buffer_view(&name));
    table->scratch.failed |= name.failed;
    buffer_deinit(&name);
    return take_cell(table);
}

/* "scalar at line 9 → packed". A loop that kept its kind gets no old line: once its source is
 * edited, that is only the first line of its code, and would look like a move. */
static void append_kinds(Buffer *out, const strata_cost *before, const strata_cost *after) {
    if (before && after && before->kind != after->kind) {
        buffer_puts(out, loop_kind_name(before->kind));
        if (before->line != after->line && before->line)
            buffer_printf(out, " at line %u", before->line);
        buffer_puts(out, " → ");
    }
    buffer_puts(out, loop_kind_name((after ? after : before)->kind));
}

static void add_change(ChangeTable *table, const strata_cost_change *change, bool is_loop) {
    ChangeRow row = {.change = change};
    Buffer *cell = &table->scratch;
    set_cost_cells(table, change, change->before, &row.cells[CELL_BEFORE]);
    set_cost_cells(table, change, change->after, &row.cells[CELL_AFTER]);
    if (change->trend != STRATA_TREND_UNKNOWN) {
        buffer_char(cell, change->change < 0 ? '-' : '+');
        row.cells[CELL_CHANGE] = weight_cell(table, fabs(change->change));
        row.cells[CELL_TREND] = trend_cell(table, change);
    }
    row.cells[CELL_NAME] = name_cell(table, change);
    const strata_cost *latest = cost_change_latest(change);
    place_append(cell, latest->file, latest->line, table->folder, MAX_PATH_WIDTH);
    row.cells[CELL_PLACE] = take_cell(table);
    if (is_loop) append_kinds(cell, change->before, change->after);
    if (change->note) buffer_printf(cell, "%s%s", is_loop ? "; " : "", change->note);
    row.cells[CELL_NOTE] = take_cell(table);
    table->arena.failed |= !array_push(&table->rows, row);
}

static void add_table(ChangeTable *table, const char *title, const CostChange *changes,
                      size_t count) {
    ChangeRow heading = {.cells = {[CELL_BEFORE] = "before",
                                   [CELL_AFTER] = "after",
                                   [CELL_CHANGE] = "change",
                                   [CELL_NAME] = title}};
    if (count) table->arena.failed |= !array_push(&table->rows, heading);
    for (size_t i = 0; i < MIN(count, table->options->limit); i++)
        add_change(table, &changes[i].public, changes == table->diff->loops.items);
}

static const char *color_of(const ChangeRow *row, size_t cell) {
    if (!row->change) return cell == CELL_NAME ? COLOR_HEADING : COLOR_FAINT;
    if (cell == CELL_PLACE) return COLOR_PLACE;
    if (cell == CELL_BEFORE_SHARE || cell == CELL_AFTER_SHARE) return COLOR_FAINT;
    if (cell != CELL_CHANGE && cell != CELL_TREND) return NULL;
    if (row->change->trend == STRATA_TREND_NOISE) return COLOR_FAINT;
    return palette_note(row->change->trend == STRATA_TREND_LESS ? STRATA_NOTE_PASSED
                                                                : STRATA_NOTE_MISSED);
}

static void put_rows(ChangeTable *table) {
    Terminal *terminal = &table->terminal;
    size_t widths[CELL_COUNT] = {0};
    for (size_t i = 0; i < table->rows.count; i++)
        for (size_t cell = 0; cell < CELL_NOTE; cell++)
            widths[cell] =
                MAX(widths[cell],
                    MIN(text_width(str_of(table->rows.items[i].cells[cell])), SHORT_NAME_WIDTH));
    for (size_t i = 0; i < table->rows.count && renderer_continue(terminal->renderer); i++) {
        const ChangeRow *row = &table->rows.items[i];
        if (!row->change) terminal_end_row(terminal);
        for (size_t cell = 0; cell < CELL_COUNT; cell++) {
            Str text = str_of(row->cells[cell]);
            size_t padding = widths[cell] - MIN(widths[cell], text_width(text));
            if (cell < CELL_TREND) buffer_repeat(terminal->out, ' ', padding);
            if (text.size) terminal_paint(terminal, color_of(row, cell), text);
            buffer_repeat(terminal->out, ' ', (cell < CELL_TREND ? 0 : padding) + 2);
        }
        terminal_end_row(terminal);
    }
}

static void put_recording(Terminal *terminal, size_t side, const Profile *profile) {
    const strata_event *event = &profile->events.items[0];
    buffer_printf(terminal->out, "%s: %" PRIu64 " sample%s of ", side_name(side), event->samples,
                  plural(event->samples));
    terminal_put_escaped(terminal, COLOR_HEADING, str_of(event->name));
    buffer_puts(terminal->out, " in ");
    escape_terminal(terminal->out, str_of(profile->name));
    terminal_end_row(terminal);
}

void profile_diff_write_text(const ProfileDiff *diff, const strata_profile_render_options *options,
                             Renderer *renderer) {
    ChangeTable table = {diff, options, .terminal = {renderer, &renderer->out, options->color}};
    Terminal *terminal = &table.terminal;
    table.folder = renderer_folder(renderer);
    choose_unit(&table);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        put_recording(terminal, side, diff->profiles[side]);
    add_table(&table, "Total", &diff->total, 1);
    add_table(&table, "Functions", diff->functions.items, diff->functions.count);
    add_table(&table, "Loops", diff->loops.items, diff->loops.count);
    renderer->out.failed |= table.arena.failed || table.scratch.failed;
    put_rows(&table);
    terminal_end_row(terminal);
    terminal_set_color(terminal, COLOR_FAINT);
    buffer_printf(
        terminal->out,
        "Noise is up to %d standard deviations of sampling. Runs also vary for other reasons.",
        NOISE_DEVIATIONS);
    terminal_set_color(terminal, COLOR_RESET);
    terminal_end_row(terminal);
    array_deinit(&table.rows);
    buffer_deinit(&table.scratch);
    arena_deinit(&table.arena);
}
