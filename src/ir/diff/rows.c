#include "ir/diff/rows.h"

#include "ir/print/print.h"

typedef struct {
    const IrComparison *comparison;
    IrDiffRows *rows;
    IrSink scratch;
    bool failed;
} IrRowBuilder;

static void add_row(IrRowBuilder *builder, IrDiffRowKind kind, IrPiece before, IrPiece after,
                    unsigned depth) {
    IrDiffRow row = {(uint8_t)kind, (uint16_t)depth, before, after};
    builder->failed |= !array_push(&builder->rows->rows, row);
}

/* What only one side has */

static void add_lone_piece(IrRowBuilder *builder, const IrSide *side, IrPiece piece,
                           unsigned depth) {
    if (side == &builder->comparison->before)
        add_row(builder, IR_ROW_REMOVED, piece, (IrPiece){0}, depth);
    else add_row(builder, IR_ROW_ADDED, (IrPiece){0}, piece, depth);
}

static void add_lone_op(IrRowBuilder *builder, const IrSide *side, IrId op, unsigned depth);

/* Adds the rows of `region`, and of the later regions of `op`, as removed or added. */
static void add_lone_regions(IrRowBuilder *builder, const IrSide *side, IrId op, IrId region,
                             unsigned depth) {
    for (; region; region = ir_region(side->program, region)->next) {
        IrOps ops = {0};
        builder->failed |= !ir_collect(side, region, &ops);
        for (size_t i = 0; i < ops.count; i++) add_lone_op(builder, side, ops.items[i], depth + 1);
        array_deinit(&ops);
        add_lone_piece(builder, side, (IrPiece){op, region}, depth);
    }
}

static void add_lone_op(IrRowBuilder *builder, const IrSide *side, IrId op, unsigned depth) {
    add_lone_piece(builder, side, (IrPiece){op, 0}, depth);
    add_lone_regions(builder, side, op, ir_op(side->program, op)->first_region, depth);
}

/* What both sides have */

/* Whether two pieces print the same. An operation is judged as a whole, so only this tells whether
 * the text after one of its regions changed. */
static bool pieces_read_alike(IrRowBuilder *builder, IrPiece before, IrPiece after) {
    IrPrinter printer = {.program = builder->comparison->before.program, .sink = &builder->scratch};
    Buffer *text = &builder->scratch.text;
    text->size = 0;
    ir_print_piece(&printer, before.op, before.region, 0);
    size_t middle = text->size;
    printer.program = builder->comparison->after.program;
    ir_print_piece(&printer, after.op, after.region, 0);
    return str_equal(str_take(buffer_view(text), middle), str_skip(buffer_view(text), middle));
}

static void add_regions(IrRowBuilder *builder, IrId old, IrId new, unsigned depth);

static void add_pair(IrRowBuilder *builder, IrId old, IrId new, unsigned depth) {
    const IrSide *before = &builder->comparison->before, *after = &builder->comparison->after;
    bool changed = ir_match(after, new)->state == IR_CHANGED;
    add_row(builder, changed ? IR_ROW_CHANGED : IR_ROW_SAME, (IrPiece){old, 0}, (IrPiece){new, 0},
            depth);
    IrId a = ir_op(before->program, old)->first_region,
         b = ir_op(after->program, new)->first_region;
    for (; a && b;
         a = ir_region(before->program, a)->next, b = ir_region(after->program, b)->next) {
        add_regions(builder, a, b, depth + 1);
        IrPiece first = {old, a}, second = {new, b};
        bool differ = changed && !pieces_read_alike(builder, first, second);
        add_row(builder, differ ? IR_ROW_CHANGED : IR_ROW_SAME, first, second, depth);
    }
    add_lone_regions(builder, before, old, a, depth);
    add_lone_regions(builder, after, new, b, depth);
}

static bool is_lone(const IrMatch *match) {
    return match->state == IR_UNPAIRED || match->state == IR_MOVED;
}

/* Adds the rows of two paired regions. An operation whose order does not matter, such as a
 * function, is shown where the second program has it. */
static void add_regions(IrRowBuilder *builder, IrId old, IrId new, unsigned depth) {
    const IrSide *before = &builder->comparison->before, *after = &builder->comparison->after;
    IrOps olds = {0}, news = {0};
    builder->failed |= !ir_collect(before, old, &olds) || !ir_collect(after, new, &news);
    for (size_t a = 0, b = 0; !builder->failed && (a < olds.count || b < news.count);) {
        const IrMatch *first = a < olds.count ? ir_match(before, olds.items[a]) : NULL;
        const IrMatch *second = b < news.count ? ir_match(after, news.items[b]) : NULL;
        if (first && is_lone(first)) {
            add_lone_op(builder, before, olds.items[a++], depth);
        } else if (second && is_lone(second)) {
            add_lone_op(builder, after, news.items[b++], depth);
        } else if (first && (!second || (first->is_unordered && !second->is_unordered))) {
            a++;
        } else if (second) {
            a += first && first->partner == news.items[b];
            add_pair(builder, second->partner, news.items[b++], depth);
        }
    }
    array_deinit(&olds);
    array_deinit(&news);
}

bool ir_diff_rows_init(IrDiffRows *rows, const IrComparison *comparison) {
    *rows = (IrDiffRows){0};
    IrRowBuilder builder = {.comparison = comparison, .rows = rows};
    add_regions(&builder, 0, 0, 0);
    rows->first_definition = rows->rows.count;
    for (size_t i = 0; i < comparison->definitions.count; i++) {
        IrDefinitions pair = comparison->definitions.items[i];
        add_row(&builder, IR_ROW_CHANGED, (IrPiece){pair.before, 0}, (IrPiece){pair.after, 0}, 0);
    }
    bool failed = builder.failed || builder.scratch.text.failed;
    buffer_deinit(&builder.scratch.text);
    return !failed;
}

void ir_diff_rows_deinit(IrDiffRows *rows) {
    array_deinit(&rows->rows);
}

uint32_t ir_piece_line(const IrProgram *program, IrPiece piece) {
    if (!piece.op) return 0;
    uint32_t line =
        piece.region ? ir_region(program, piece.region)->end_line : ir_op(program, piece.op)->line;
    return (uint32_t)(program->first_line + line);
}

/* The printer drops blank lines. */
uint32_t ir_piece_line_count(const IrProgram *program, IrPiece piece) {
    if (!piece.op) return 0;
    Str rest = ir_span(program, ir_piece_extent(program, piece.op, piece.region).text);
    uint32_t count = 0;
    for (Str line; str_next_line(&rest, &line);) count += str_trim_left(line).size != 0;
    return count;
}
