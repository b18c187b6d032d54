/* A comparison's rows as the hunks of a unified diff. Text is made only for the rows that are near
 * a change. */
#include "ir/diff/rows.h"
#include "ir/model/functions.h"
#include "ir/print/print.h"

#include <inttypes.h>

struct strata_ir_diff {
    strata_ir_counts counts;
    ARRAY(strata_ir_diff_line) lines;
    Arena arena;
};

typedef struct {
    const IrSide *before, *after;
    IrSink sink;
    strata_ir_diff *diff;
    uint32_t before_line, after_line; /* the last that each side has shown */
    bool failed;
} HunkWriter;

static void add_line(HunkWriter *writer, strata_ir_diff_line line, Str text) {
    Str copy = arena_str(&writer->diff->arena, text);
    line.text = (strata_ir_text){copy.data, copy.size};
    writer->failed |= !copy.data || !array_push(&writer->diff->lines, line);
}

/* Writes the side of a row that `sign` stands for. Context is as the second program has it. */
static void write_row(HunkWriter *writer, const IrDiffRow *row, char sign) {
    IrPiece piece = sign == '-' ? row->before : row->after;
    if (!piece.op) return;
    IrPrinter printer = {.program = (sign == '-' ? writer->before : writer->after)->program,
                         .sink = &writer->sink};
    writer->sink.text.size = 0;
    ir_print_piece(&printer, piece.op, piece.region, row->depth);
    strata_ir_diff_line line = {
        .sign = sign,
        .changed = row->kind == IR_ROW_CHANGED,
        .before_line = sign == '+' ? 0 : ir_piece_line(writer->before->program, row->before),
        .after_line = sign == '-' ? 0 : ir_piece_line(writer->after->program, row->after),
    };
    Str rest = buffer_view(&writer->sink.text);
    for (Str text; str_next_line(&rest, &text);) {
        add_line(writer, line, text);
        if (line.before_line) writer->before_line = line.before_line++;
        if (line.after_line) writer->after_line = line.after_line++;
    }
}

/* Modules that have names, other than the outermost, are part of a function's name. */
static void append_function_name(const IrProgram *program, IrId op, Buffer *out) {
    IrId outer = ir_parent(program, op);
    while (outer && !ir_symbol(program, outer).size) outer = ir_parent(program, outer);
    if (outer && (ir_parent(program, outer) || outer != ir_outermost_module(program))) {
        append_function_name(program, outer, out);
        buffer_puts(out, "::");
    }
    buffer_str(out, ir_symbol(program, op));
}

/* heading: "@@ -LINE,COUNT +LINE,COUNT @@ FUNCTION" */
static void write_heading(HunkWriter *writer, size_t index, IrPart function) {
    strata_ir_diff *diff = writer->diff;
    strata_ir_diff_line *heading = &diff->lines.items[index];
    uint32_t before_count = 0, after_count = 0;
    for (size_t i = index + 1; i < diff->lines.count; i++) {
        const strata_ir_diff_line *line = &diff->lines.items[i];
        if (line->before_line && before_count++ == 0) heading->before_line = line->before_line;
        if (line->after_line && after_count++ == 0) heading->after_line = line->after_line;
    }
    Buffer *name = &writer->sink.text;
    name->size = 0;
    if (function.op) append_function_name(function.program, function.op, name);
    const char *text =
        arena_printf(&diff->arena, "@@ -%" PRIu32 ",%" PRIu32 " +%" PRIu32 ",%" PRIu32 " @@%s%.*s",
                     heading->before_line, before_count, heading->after_line, after_count,
                     name->size ? " " : "", STR_ARG(buffer_view(name)));
    heading->text = (strata_ir_text){text, str_of(text).size};
    writer->failed |= !text;
}

/* Within each run of changes, all that was removed comes before all that was added. */
static void write_hunk(HunkWriter *writer, const IrDiffRow *rows, size_t count, IrPart function) {
    size_t heading = writer->diff->lines.count;
    add_line(writer,
             (strata_ir_diff_line){'@', false, writer->before_line, writer->after_line, {0}},
             STR(""));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && rows[end].kind != IR_ROW_SAME) end++;
        for (size_t i = start; i < end; i++) write_row(writer, &rows[i], '-');
        for (size_t i = start; i < end; i++) write_row(writer, &rows[i], '+');
        if (end < count) write_row(writer, &rows[end++], ' ');
    }
    if (!writer->failed) write_heading(writer, heading, function);
}

/* The function that an operation is in, or is; 0 for none. */
static IrPart function_of(const IrSide *side, IrId op) {
    if (side->op && ir_range_has(side->ops, op) &&
        ir_op(side->program, side->op)->flags & IR_FUNCTION)
        op = side->op;
    return (IrPart){side->program, ir_enclosing_function(side->program, op)};
}

/* Whether two functions are the same. If they are from different programs, their symbols decide. */
static bool is_same_function(IrPart a, IrPart b) {
    return a.program == b.program
               ? a.op == b.op
               : str_equal(ir_symbol(a.program, a.op), ir_symbol(b.program, b.op));
}

/* The function of a row's first line in the diff, and of its last. The two differ for a changed row
 * of a function that was renamed. */
static IrPart opening_function(const HunkWriter *writer, const IrDiffRow *row) {
    return row->kind == IR_ROW_CHANGED || row->kind == IR_ROW_REMOVED
               ? function_of(writer->before, row->before.op)
               : function_of(writer->after, row->after.op);
}

static IrPart closing_function(const HunkWriter *writer, const IrDiffRow *row) {
    return row->kind == IR_ROW_REMOVED ? function_of(writer->before, row->before.op)
                                       : function_of(writer->after, row->after.op);
}

/* Context stays inside a function, since its neighbours need not be the same on both sides. */
static void write_hunks(HunkWriter *writer, const IrDiffRow *rows, size_t count, size_t context) {
    for (size_t change = 0, written = 0; change < count && !writer->failed; change++) {
        if (rows[change].kind == IR_ROW_SAME) continue;
        IrPart function = opening_function(writer, &rows[change]);
        size_t start = change, end = change + 1;
        while (start > written && change - start < context &&
               is_same_function(closing_function(writer, &rows[start - 1]), function))
            start--;
        function = closing_function(writer, &rows[change]);
        for (; end < count && end - change <= 2 * context + 1 &&
               is_same_function(opening_function(writer, &rows[end]), function);
             end++)
            if (rows[end].kind != IR_ROW_SAME)
                function = closing_function(writer, &rows[change = end]);
        written = MIN(end, change + 1 + context);
        write_hunk(writer, rows + start, written - start, function);
    }
}

static void write_comparison(HunkWriter *writer, const IrComparison *comparison, unsigned context) {
    IrDiffRows rows;
    writer->failed = !ir_diff_rows_init(&rows, comparison);
    write_hunks(writer, rows.rows.items, rows.first_definition, context);
    for (size_t i = rows.first_definition; i < rows.rows.count; i++)
        write_hunk(writer, &rows.rows.items[i], 1, (IrPart){0});
    ir_diff_rows_deinit(&rows);
}

bool ir_diff_add(strata_ir_diff *diff, const IrComparison *comparison, unsigned context,
                 Error *error) {
    if (ir_counts_are_zero(comparison->counts)) return true;
    diff->counts.added += comparison->counts.added;
    diff->counts.removed += comparison->counts.removed;
    diff->counts.changed += comparison->counts.changed;
    HunkWriter writer = {&comparison->before, &comparison->after, .diff = diff};
    write_comparison(&writer, comparison, context);
    bool failed = writer.failed || writer.sink.text.failed;
    buffer_deinit(&writer.sink.text);
    return !failed || FAIL_NO_MEMORY(error);
}

strata_ir_diff *ir_diff_create(const IrComparison *comparison, unsigned context, Error *error) {
    strata_ir_diff *diff = calloc(1, sizeof *diff);
    if (diff ? ir_diff_add(diff, comparison, context, error) : FAIL_NO_MEMORY(error)) return diff;
    strata_ir_diff_destroy(diff);
    return NULL;
}

void strata_ir_diff_destroy(strata_ir_diff *diff) {
    if (!diff) return;
    array_deinit(&diff->lines);
    arena_deinit(&diff->arena);
    free(diff);
}

strata_ir_counts strata_ir_diff_counts(const strata_ir_diff *diff) {
    return diff->counts;
}

const strata_ir_diff_line *strata_ir_diff_line_at(const strata_ir_diff *diff, size_t index) {
    return index < diff->lines.count ? &diff->lines.items[index] : NULL;
}
