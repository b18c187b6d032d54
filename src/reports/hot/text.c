/* A profile for a terminal: tables of functions, inlined functions, lines and loops. */
#include "analysis/loops/loops.h"
#include "analysis/summary.h"
#include "base/arena_text.h"
#include "base/text/path.h"
#include "base/text/wording.h"
#include "names/names.h"
#include "render/place.h"
#include "render/terminal.h"
#include "reports/hot/accesses.h"
#include "reports/hot/loops.h"
#include "reports/hot/report.h"

#include <inttypes.h>

/* A longer path loses its first folders. */
#define MAX_PATH_WIDTH 32
/* A cell that is wider still pushes the rest of its row along. */
#define MAX_CELL_WIDTH SHORT_NAME_WIDTH
#define MAX_SOURCE_WIDTH 60
#define SHARE_WIDTH (sizeof "100.00%" - 1)

enum { CELL_NAME, CELL_PLACE, CELL_REST, CELL_COUNT };

typedef struct {
    double share, total;
    const char *cells[CELL_COUNT];
    const char *name_color;
    const strata_hot_loop *loop;
} HotRow;

typedef struct {
    HotReport *report;
    Terminal terminal;
    const char *folder; /* the current one, which paths are shown from */
    Buffer scratch;
    Arena arena;
    ARRAY(HotRow) rows;
    HotLines own_lines;
    /* By strata_source_state: a file that a row was in. */
    const char *edited_files[STRATA_SOURCE_CHANGED + 1];
    uint32_t wrappers; /* inlined functions that have been left out */
} HotTable;

/* Fills in a row, or is false past the last. */
typedef bool RowMaker(HotTable *table, uint32_t index, HotRow *row);

/* What has been put together in the table's scratch buffer, made safe to show. */
static const char *take_cell(HotTable *table) {
    Buffer shown = {0};
    source_append_shown(&shown, buffer_view(&table->scratch), 0);
    const char *cell = arena_take_text(&table->arena, &shown);
    table->scratch.size = 0;
    return cell;
}

static bool has_detail(const HotTable *table, strata_detail detail) {
    return table->report->options.details & detail;
}

/* For a function that only says where a row is, so that which instance it is doesn't matter. */
static void append_function(HotTable *table, const char *name, const char *symbol) {
    if (!symbol || has_detail(table, STRATA_DETAIL_FULL_NAMES)) {
        buffer_puts(&table->scratch, name);
        return;
    }
    Str original = name_original(str_of(symbol));
    short_name_append_bare(&table->scratch, original);
    buffer_puts(&table->scratch, symbol + original.size);
}

static const char *name_cell(HotTable *table, const strata_hot_function *function) {
    buffer_str(&table->scratch,
               short_names_get(&table->report->renderer.names, str_of(function->name)));
    return take_cell(table);
}

static const char *place_cell(HotTable *table, const char *file, uint32_t line) {
    place_append(&table->scratch, file, line, table->folder, MAX_PATH_WIDTH);
    return take_cell(table);
}

static bool make_function_row(HotTable *table, const strata_hot_function *function, HotRow *row) {
    if (!function || !function->samples) return false;
    *row = (HotRow){.share = function->share, .total = function->total_share};
    row->cells[CELL_NAME] = name_cell(table, function);
    row->cells[CELL_PLACE] = place_cell(table, function->file, function->line);
    Buffer *rest = &table->scratch;
    if (function->host) {
        row->name_color = COLOR_INLINED;
        buffer_puts(rest, "in ");
        if (symbols_share_original(function->linkage_name, function->host->linkage_name))
            buffer_puts(rest, "itself");
        else append_function(table, function->host->name, function->host->linkage_name);
        if (function->host_count > 1) buffer_printf(rest, " and %u more", function->host_count - 1);
    } else if (function->linkage_name) {
        buffer_str(rest, path_name(str_of(function->module->name)));
        if (function->shared_with) {
            buffer_puts(rest, "; shares its code with ");
            if (has_detail(table, STRATA_DETAIL_FULL_NAMES))
                buffer_puts(rest, function->shared_with);
            else short_name_append(rest, str_of(function->shared_with));
        }
        if (function->shared_count > 1)
            buffer_printf(rest, " and %u more", function->shared_count - 1);
    }
    row->cells[CELL_REST] = take_cell(table);
    return true;
}

static bool function_row(HotTable *table, uint32_t index, HotRow *row) {
    return make_function_row(table, strata_profile_function(table->report->profile, index), row);
}

/* An inlined function of a standard library that only calls another. They come in long chains, all
 * with the share of the last, and are left out. */
static bool is_library_wrapper(const strata_hot_function *function) {
    return function->own_share == 0 && path_is_system_source(str_of(function->file));
}

static bool inlined_row(HotTable *table, uint32_t index, HotRow *row) {
    const strata_hot_function *function;
    while ((function = strata_profile_inlined(table->report->profile, index + table->wrappers)) &&
           is_library_wrapper(function))
        table->wrappers++;
    return make_function_row(table, function, row);
}

static void append_library_line(HotTable *table, const LocationFrame *frame) {
    const strata_hot_function *function = &frame->function->public;
    buffer_puts(&table->scratch, table->scratch.size ? "  › " : "› ");
    append_function(table, function->name, function->linkage_name);
    buffer_printf(&table->scratch, "  %.*s", STR_ARG(path_name(str_of(frame->file))));
    if (frame->line) buffer_printf(&table->scratch, ":%u", frame->line);
}

static bool line_row(HotTable *table, uint32_t index, HotRow *row) {
    const HotLine *own = index < table->own_lines.count ? &table->own_lines.items[index] : NULL;
    const strata_hot_line *line = own ? &own->public : NULL;
    if (has_detail(table, STRATA_DETAIL_LIBRARY_LINES))
        line = strata_profile_line(table->report->profile, index);
    if (!line) return false;
    *row = (HotRow){line->share, .name_color = line->function->host ? COLOR_INLINED : NULL};
    append_function(table, line->function->name, line->function->linkage_name);
    row->cells[CELL_NAME] = take_cell(table);
    row->cells[CELL_PLACE] = place_cell(table, line->file, line->line);
    table->edited_files[line->source_state] = line->file;
    Str text = {0};
    hot_report_source(table->report, line, &text);
    text = str_trim(text);
    Str shown = text_cut(text, MAX_SOURCE_WIDTH);
    buffer_str(&table->scratch, shown);
    if (shown.size < text.size) buffer_puts(&table->scratch, "…");
    if (own && own->library) append_library_line(table, own->library);
    row->cells[CELL_REST] = take_cell(table);
    return true;
}

/* A summary counts the inner loops and the blocks that did not run, which the kind leaves out. Its
 * vectors would then seem to contradict "scalar". */
static void append_loop_summary(Buffer *cell, const strata_hot_loop *loop) {
    Summary summary = *loop->summary;
    bool has_stray_vectors = loop->kind == STRATA_LOOP_SCALAR &&
                             (summary.packed || summary.scalable || summary_uses_vectors(&summary));
    if (has_stray_vectors) {
        summary.packed = summary.scalar = summary.vector_bits = 0;
        summary.scalable = false;
    }
    summary_describe(&summary, cell);
    if (has_stray_vectors) buffer_puts(cell, "; only parts of it use vectors");
}

static bool loop_row(HotTable *table, uint32_t index, HotRow *row) {
    const strata_hot_loop *loop = strata_hot_loops_at(table->report->options.loops, index);
    if (!loop) return false;
    Buffer *cell = &table->scratch;
    *row = (HotRow){loop->own_share, loop->share, .loop = loop};
    if (loop->inlined &&
        !symbols_share_original(loop->inlined_linkage_name, loop->function->linkage_name)) {
        append_function(table, loop->inlined, loop->inlined_linkage_name);
        buffer_puts(cell, " in ");
    }
    row->cells[CELL_NAME] = name_cell(table, loop->function);
    table->edited_files[loop->source_state] = loop->file;
    if (!loop->file) buffer_printf(cell, "0x%" PRIx64, loop->address);
    row->cells[CELL_PLACE] = place_cell(table, loop->file, loop->line);
    buffer_puts(cell, loop_kind_name(loop->kind));
    if (loop->role == STRATA_ROLE_REMAINDER || loop->role == STRATA_ROLE_SCALAR_VERSION)
        buffer_printf(cell, " (%s)", loop_role_name(loop->role));
    buffer_puts(cell, ": ");
    append_loop_summary(cell, loop);
    if (loop->library_linkage_name) {
        buffer_puts(cell, "  › ");
        short_name_append_bare(cell, str_of(loop->library_linkage_name));
    }
    row->cells[CELL_REST] = take_cell(table);
    return true;
}

static bool member_row(HotTable *table, uint32_t index, HotRow *row) {
    const strata_hot_member *member = strata_hot_members_at(table->report->options.members, index);
    if (!member) return false;
    Buffer *cell = &table->scratch;
    *row = (HotRow){.share = member->share};
    if (has_detail(table, STRATA_DETAIL_FULL_NAMES)) buffer_puts(cell, member->type);
    else short_name_append(cell, str_of(member->type));
    if (member->member) buffer_printf(cell, ".%s", member->member);
    row->cells[CELL_NAME] = take_cell(table);
    buffer_printf(cell, "offset %" PRIu64, member->offset);
    row->cells[CELL_PLACE] = take_cell(table);
    buffer_puts(cell, member->write_share <= 0               ? "read, most in "
                      : member->write_share >= member->share ? "written, most in "
                                                             : "read and written, most in ");
    append_function(table, member->function->name, member->function->linkage_name);
    row->cells[CELL_REST] = take_cell(table);
    return true;
}

static void put_share(Terminal *terminal, double share) {
    buffer_repeat(terminal->out, ' ', (size_t)(share < 99.995) + (share < 9.995));
    terminal_put_share(terminal, share);
    buffer_puts(terminal->out, "  ");
}

static void put_remark(Terminal *terminal, const strata_hot_loop *loop, size_t indent) {
    if (!loop || !loop->remark) return;
    buffer_repeat(terminal->out, ' ', indent);
    terminal_paint(terminal, palette_note(loop->remark_kind),
                   str_of(note_kind_name(loop->remark_kind)));
    buffer_puts(terminal->out, ": ");
    source_append_shown(terminal->out, str_of(loop->remark), 0);
    if (loop->remark_kind == STRATA_NOTE_PASSED && loop->kind == STRATA_LOOP_SCALAR &&
        loop->role == STRATA_ROLE_PLAIN)
        buffer_puts(terminal->out, " (but this code has no packed arithmetic)");
    terminal_end_row(terminal);
}

static void put_row(Terminal *terminal, const HotRow *row, const size_t *widths, bool has_totals) {
    put_share(terminal, row->share);
    if (has_totals) put_share(terminal, row->total);
    const char *colors[CELL_COUNT] = {row->name_color, COLOR_PLACE, row->loop ? COLOR_LOOP : NULL};
    for (size_t i = 0; i < CELL_COUNT; i++) {
        Str cell = str_of(row->cells[i]);
        if (cell.size) terminal_paint(terminal, colors[i], cell);
        if (widths[i])
            buffer_repeat(terminal->out, ' ', widths[i] - MIN(widths[i], text_width(cell)) + 2);
    }
    terminal_end_row(terminal);
    put_remark(terminal, row->loop, (SHARE_WIDTH + 2) * (has_totals ? 2 : 1) + 2);
}

/* A column of totals is there only if some row's differs from its share. */
static void put_table(HotTable *table, const char *title, RowMaker *make_row) {
    Terminal *terminal = &table->terminal;
    size_t widths[CELL_COUNT] = {0};
    bool has_totals = false;
    table->rows.count = 0;
    HotRow row;
    for (uint32_t i = 0; i < table->report->options.limit && make_row(table, i, &row); i++) {
        table->arena.failed |= !array_push(&table->rows, row);
        has_totals |= row.total > row.share + 0.005;
        for (size_t cell = 0; cell < CELL_REST; cell++)
            widths[cell] =
                MAX(widths[cell], MIN(text_width(str_of(row.cells[cell])), MAX_CELL_WIDTH));
    }
    if (table->rows.count == 0) return;
    terminal_end_row(terminal);
    terminal_paint(terminal, COLOR_FAINT,
                   has_totals ? STR("  share    total  ") : STR("  share  "));
    terminal_paint(terminal, COLOR_HEADING, str_of(title));
    terminal_end_row(terminal);
    for (size_t i = 0; i < table->rows.count && renderer_continue(terminal->renderer); i++)
        put_row(terminal, &table->rows.items[i], widths, has_totals);
}

static void put_events(Terminal *terminal, const Profile *profile) {
    const strata_event *events = profile->events.items;
    buffer_printf(terminal->out, "%" PRIu64 " sample%s of ", events[0].samples,
                  plural(events[0].samples));
    terminal_put_escaped(terminal, COLOR_HEADING, str_of(events[0].name));
    for (size_t i = 1; i < profile->events.count; i++) {
        buffer_puts(terminal->out, i == 1 ? "; --event can also choose " : ", ");
        source_append_shown(terminal->out, str_of(events[i].name), 0);
    }
    terminal_end_row(terminal);
}

static void put_edited_file(HotTable *table, strata_source_state state, const char *words) {
    if (!table->edited_files[state]) return;
    Terminal *terminal = &table->terminal;
    terminal_end_row(terminal);
    terminal_paint(terminal, palette_note(STRATA_NOTE_PLAIN), STR("note:"));
    buffer_printf(terminal->out, " %s %s", place_cell(table, table->edited_files[state], 0) ?: "",
                  words);
    terminal_end_row(terminal);
}

static void put_why_command(Terminal *terminal, const strata_hot_loops *loops) {
    const char *command = strata_hot_loops_why_command(loops);
    if (!command) return;
    terminal_end_row(terminal);
    terminal_paint(terminal, COLOR_FAINT,
                   STR("To find what would vectorise the hottest innermost scalar loop"));
    terminal_paint(terminal, COLOR_FAINT,
                   loops->why_may_lack_flags
                       ? STR(" (add any flags of your build that this lacks):")
                       : STR(":"));
    terminal_end_row(terminal);
    buffer_printf(terminal->out, "  %s", command);
    terminal_end_row(terminal);
}

void hot_report_text(HotReport *report) {
    Renderer *renderer = &report->renderer;
    HotTable table = {
        report, .terminal = {renderer, .out = &renderer->out, .color = report->options.color}};
    table.folder = renderer_folder(renderer);
    if (!has_detail(&table, STRATA_DETAIL_LIBRARY_LINES))
        table.arena.failed |= !profile_add_up_lines(report->profile, LINES_OWN, &table.own_lines);
    put_events(&table.terminal, report->profile);
    put_table(&table, "Functions", function_row);
    put_table(&table, "Inlined functions", inlined_row);
    put_table(&table, "Lines", line_row);
    put_table(&table, "Loops", loop_row);
    put_table(&table, "Members", member_row);
    if (table.rows.count)
        member_coverage_write_text(strata_hot_members_coverage(report->options.members),
                                   &table.terminal);
    put_edited_file(
        &table, STRATA_SOURCE_CHANGED,
        "has changed since the build, so its lines have their old numbers, and no text");
    put_edited_file(&table, STRATA_SOURCE_NEWER,
                    "is newer than the build, so its text may differ; its lines have not moved");
    put_why_command(&table.terminal, report->options.loops);
    renderer->out.failed |= table.arena.failed || table.scratch.failed;
    arena_deinit(&table.arena);
    buffer_deinit(&table.scratch);
    array_deinit(&table.rows);
    array_deinit(&table.own_lines);
}
