/* A comparison as a unified diff. Rows are laid out for everything, and text is made only for the
 * rows that are near a change. */
#include "ir/diff/comparison.h"
#include "ir/print/print.h"

#include <inttypes.h>

struct strata_ir_diff {
    strata_ir_counts counts;
    ARRAY(strata_ir_diff_line) lines;
    Arena arena;
};

/* An operation's lines up to its first region, or those from the end of `region` on. */
typedef struct {
    IrId op, region;
} Piece;

typedef struct {
    char sign;
    bool changed;
    uint16_t depth;
    Piece before, after;
} Row;

typedef struct {
    const IrComparison *comparison;
    ARRAY(Row) rows;
    IrSink sink;
    strata_ir_diff *diff;
    uint32_t before_line, after_line; /* the last that each side has shown */
    bool failed;
} Writer;

static void add_row(Writer *writer, Row row) {
    writer->failed |= !array_push(&writer->rows, row);
}

static const IrSide *side_of(const Writer *writer, char sign) {
    return sign == '-' ? &writer->comparison->before : &writer->comparison->after;
}

static void add_lone_piece(Writer *writer, char sign, Piece piece, unsigned depth, bool changed) {
    Row row = {.sign = sign, .changed = changed, .depth = (uint16_t)depth};
    *(sign == '-' ? &row.before : &row.after) = piece;
    add_row(writer, row);
}

static void add_lone_op(Writer *writer, char sign, IrId op, unsigned depth);

static void add_lone_regions(Writer *writer, char sign, IrId op, IrId region, unsigned depth) {
    const IrSide *side = side_of(writer, sign);
    for (; region; region = ir_region(side->program, region)->next) {
        IrOps ops = {0};
        writer->failed |= !ir_collect(side, region, &ops);
        for (size_t i = 0; i < ops.count; i++) add_lone_op(writer, sign, ops.items[i], depth + 1);
        array_deinit(&ops);
        add_lone_piece(writer, sign, (Piece){op, region}, depth, false);
    }
}

static void add_lone_op(Writer *writer, char sign, IrId op, unsigned depth) {
    add_lone_piece(writer, sign, (Piece){op, 0}, depth, false);
    add_lone_regions(writer, sign, op, ir_op(side_of(writer, sign)->program, op)->first_region,
                     depth);
}

/* Appends to the writer's sink, and returns where the text starts. */
static size_t print_piece(Writer *writer, const IrSide *side, Piece piece, unsigned depth) {
    size_t start = writer->sink.text.size;
    IrPrinter printer = {.program = side->program, .sink = &writer->sink};
    ir_print_piece(&printer, piece.op, piece.region, depth);
    return start;
}

static bool pieces_read_alike(Writer *writer, Piece before, Piece after) {
    writer->sink.text.size = 0;
    print_piece(writer, &writer->comparison->before, before, 0);
    size_t middle = print_piece(writer, &writer->comparison->after, after, 0);
    Str both = buffer_view(&writer->sink.text);
    return str_equal(str_take(both, middle), str_skip(both, middle));
}

static void add_pieces(Writer *writer, Piece before, Piece after, unsigned depth, bool changed) {
    if (changed) {
        add_lone_piece(writer, '-', before, depth, true);
        add_lone_piece(writer, '+', after, depth, true);
    } else {
        add_row(writer, (Row){' ', false, (uint16_t)depth, before, after});
    }
}

static void add_regions(Writer *writer, IrId old, IrId new, unsigned depth);

static void add_pair(Writer *writer, IrId old, IrId new, unsigned depth) {
    const IrSide *before = &writer->comparison->before, *after = &writer->comparison->after;
    bool changed = ir_match(after, new)->state == IR_CHANGED;
    add_pieces(writer, (Piece){old, 0}, (Piece){new, 0}, depth, changed);
    IrId a = ir_op(before->program, old)->first_region,
         b = ir_op(after->program, new)->first_region;
    for (; a && b;
         a = ir_region(before->program, a)->next, b = ir_region(after->program, b)->next) {
        add_regions(writer, a, b, depth + 1);
        Piece first = {old, a}, second = {new, b};
        add_pieces(writer, first, second, depth,
                   changed && !pieces_read_alike(writer, first, second));
    }
    add_lone_regions(writer, '-', old, a, depth);
    add_lone_regions(writer, '+', new, b, depth);
}

static bool is_lone(const IrMatch *standing) {
    return standing->state == IR_UNPAIRED || standing->state == IR_MOVED;
}

/* What may stand anywhere is shown where the second program has it. */
static void add_regions(Writer *writer, IrId old, IrId new, unsigned depth) {
    const IrSide *before = &writer->comparison->before, *after = &writer->comparison->after;
    IrOps olds = {0}, news = {0};
    writer->failed |= !ir_collect(before, old, &olds) || !ir_collect(after, new, &news);
    for (size_t a = 0, b = 0; !writer->failed && (a < olds.count || b < news.count);) {
        const IrMatch *first = a < olds.count ? ir_match(before, olds.items[a]) : NULL;
        const IrMatch *second = b < news.count ? ir_match(after, news.items[b]) : NULL;
        if (first && is_lone(first)) {
            add_lone_op(writer, '-', olds.items[a++], depth);
        } else if (second && is_lone(second)) {
            add_lone_op(writer, '+', news.items[b++], depth);
        } else if (first && (!second || (first->is_unordered && !second->is_unordered))) {
            a++;
        } else if (second) {
            a += first && first->partner == news.items[b];
            add_pair(writer, second->partner, news.items[b++], depth);
        }
    }
    array_deinit(&olds);
    array_deinit(&news);
}

static uint32_t line_of(const IrProgram *program, Piece piece) {
    if (!piece.op) return 0;
    uint32_t line =
        piece.region ? ir_region(program, piece.region)->end_line : ir_op(program, piece.op)->line;
    return (uint32_t)(program->first_line + line);
}

static void add_line(Writer *writer, strata_ir_diff_line line, Str text) {
    Str copy = arena_str(&writer->diff->arena, text);
    line.text = (strata_ir_text){copy.data, copy.size};
    writer->failed |= !copy.data || !array_push(&writer->diff->lines, line);
}

static void write_row(Writer *writer, const Row *row) {
    const IrComparison *comparison = writer->comparison;
    writer->sink.text.size = 0;
    print_piece(writer, side_of(writer, row->sign), row->sign == '-' ? row->before : row->after,
                row->depth);
    strata_ir_diff_line line = {row->sign,
                                row->changed,
                                line_of(comparison->before.program, row->before),
                                line_of(comparison->after.program, row->after),
                                {0}};
    Str rest = buffer_view(&writer->sink.text);
    for (Str text; str_next_line(&rest, &text);) {
        add_line(writer, line, text);
        if (line.before_line) writer->before_line = line.before_line++;
        if (line.after_line) writer->after_line = line.after_line++;
    }
}

/* The symbol of the function that a row is in, or heads. */
static Str function_of(const Writer *writer, const Row *row) {
    const IrSide *side = side_of(writer, row->sign);
    IrId op = row->sign == '-' ? row->before.op : row->after.op;
    if (side->op && ir_range_has(side->ops, op)) op = side->op;
    return ir_symbol(side->program, ir_enclosing_function(side->program, op));
}

/* heading: "@@ -LINE,COUNT +LINE,COUNT @@ FUNCTION" */
static void write_heading(Writer *writer, size_t index, Str function) {
    strata_ir_diff *diff = writer->diff;
    strata_ir_diff_line *heading = &diff->lines.items[index];
    uint32_t before_count = 0, after_count = 0;
    for (size_t i = index + 1; i < diff->lines.count; i++) {
        const strata_ir_diff_line *line = &diff->lines.items[i];
        if (line->before_line && before_count++ == 0) heading->before_line = line->before_line;
        if (line->after_line && after_count++ == 0) heading->after_line = line->after_line;
    }
    const char *text =
        arena_printf(&diff->arena, "@@ -%" PRIu32 ",%" PRIu32 " +%" PRIu32 ",%" PRIu32 " @@%s%.*s",
                     heading->before_line, before_count, heading->after_line, after_count,
                     function.size ? " " : "", STR_ARG(function));
    heading->text = (strata_ir_text){text, str_of(text).size};
    writer->failed |= !text;
}

/* Within each run of changes, all that was removed comes before all that was added. */
static void write_hunk(Writer *writer, const Row *rows, size_t count, Str function) {
    size_t heading = writer->diff->lines.count;
    add_line(writer,
             (strata_ir_diff_line){'@', false, writer->before_line, writer->after_line, {0}},
             STR(""));
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && rows[start].sign != ' ' && rows[end].sign != ' ';)
            end++;
        for (size_t i = start; i < end; i++)
            if (rows[i].sign != '+') write_row(writer, &rows[i]);
        for (size_t i = start; i < end; i++)
            if (rows[i].sign == '+') write_row(writer, &rows[i]);
    }
    if (!writer->failed) write_heading(writer, heading, function);
}

/* Context stays inside a function, since its neighbours need not be the same on both sides. */
static void write_hunks(Writer *writer, size_t context) {
    const Row *rows = writer->rows.items;
    for (size_t change = 0, written = 0; change < writer->rows.count && !writer->failed; change++) {
        if (rows[change].sign == ' ') continue;
        Str function = function_of(writer, &rows[change]);
        size_t start = change, end = change + 1;
        while (start > written && change - start < context &&
               str_equal(function_of(writer, &rows[start - 1]), function))
            start--;
        for (; end < writer->rows.count && end - change <= 2 * context + 1; end++) {
            if (!str_equal(function_of(writer, &rows[end]), function) &&
                !(rows[end].changed && rows[change].changed && rows[change].sign == '-'))
                break;
            if (rows[end].sign == ' ') continue;
            function = function_of(writer, &rows[change = end]);
        }
        written = MIN(end, change + 1 + context);
        write_hunk(writer, rows + start, written - start, function);
    }
}

static void write_definitions(Writer *writer) {
    const IrComparison *comparison = writer->comparison;
    for (size_t i = 0; i < comparison->definitions.count; i++) {
        IrDefinitions pair = comparison->definitions.items[i];
        Row rows[] = {{'-', true, 0, {pair.before, 0}, {0}}, {'+', true, 0, {0}, {pair.after, 0}}};
        write_hunk(writer, rows, COUNT_OF(rows), STR(""));
    }
}

strata_ir_diff *ir_diff_create(const IrComparison *comparison, unsigned context, Error *error) {
    Writer writer = {.comparison = comparison, .diff = calloc(1, sizeof(strata_ir_diff))};
    if (writer.diff && !ir_counts_are_zero(comparison->counts)) {
        writer.diff->counts = comparison->counts;
        add_regions(&writer, 0, 0, 0);
        write_hunks(&writer, context);
        write_definitions(&writer);
    }
    bool failed = !writer.diff || writer.failed || writer.sink.text.failed;
    array_deinit(&writer.rows);
    buffer_deinit(&writer.sink.text);
    if (!failed) return writer.diff;
    strata_ir_diff_destroy(writer.diff);
    error_set_no_memory(error);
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
