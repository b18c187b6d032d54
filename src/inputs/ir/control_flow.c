/* A terminator's successors are in the model, whatever its dialect. How control passes through an
 * operation's regions is not, so that is known only for the operations in `structured_ops`. */
#include "inputs/ir/control_flow.h"

#include "base/text/word_set.h"

typedef enum {
    REGIONS_UNKNOWN,
    REGIONS_ONCE,   /* the one region runs once */
    REGIONS_IF,     /* the first runs, or else the second if there is one */
    REGIONS_SWITCH, /* exactly one of them runs */
    REGIONS_FOR,    /* the one region runs any number of times */
    REGIONS_WHILE,  /* the first decides, each time, whether the second runs */
} RegionFlow;

static const struct {
    RegionFlow flow;
    const char *names;
} structured_ops[] = {
    {REGIONS_ONCE, "scf.execute_region memref.alloca_scope"},
    {REGIONS_IF, "scf.if affine.if emitc.if fir.if pd_op.if"},
    {REGIONS_SWITCH, "scf.index_switch emitc.switch"},
    {REGIONS_FOR, "scf.for scf.forall scf.parallel affine.for affine.parallel emitc.for "
                  "fir.do_loop fir.iterate_while pd_op.while"},
    {REGIONS_WHILE, "scf.while stablehlo.while mhlo.while"},
};

/* The kinds of a terminator's first successor and of the rest. Any other terminator's only
 * successor is taken, and one that has several lists cases. */
static const struct {
    const char *names;
    strata_edge_kind first, rest;
} terminators[] = {
    {"br cf.cond_br llvm.cond_br spirv.BranchConditional", STRATA_EDGE_TAKEN,
     STRATA_EDGE_FALL_THROUGH},
    {"switch indirectbr cf.switch llvm.switch", STRATA_EDGE_CASE, STRATA_EDGE_CASE},
    {"invoke llvm.invoke", STRATA_EDGE_FALL_THROUGH, STRATA_EDGE_UNWIND},
    {"callbr", STRATA_EDGE_FALL_THROUGH, STRATA_EDGE_TAKEN},
    {"catchswitch cleanupret", STRATA_EDGE_UNWIND, STRATA_EDGE_UNWIND},
};

/* Goes through a function's operations and its printed lines together. */
typedef struct {
    const IrProgram *program;
    const IrLayout *layout;
    Listing *listing;
    uint32_t base;
    uint32_t line;         /* the next, in the layout */
    Map block_lines;       /* an IR block, to its first line */
    ARRAY(uint32_t) exits; /* lines that go to whatever follows the operations being walked */
    bool failed;
} FlowWalker;

static void start_block(FlowWalker *walker, uint32_t line, bool is_fallen_into) {
    Listing *listing = walker->listing;
    line += walker->base;
    if (line < listing->lines.count && !(listing->lines.items[line].flags & LINE_STARTS_BLOCK))
        listing_start_block(listing, line, is_fallen_into);
}

static void add_branch(FlowWalker *walker, uint32_t from, uint32_t to, strata_edge_kind kind) {
    listing_add_branch(walker->listing, walker->base + from, walker->base + to, kind);
}

static bool is_at(const FlowWalker *walker, IrId op) {
    return walker->line < walker->layout->lines.count &&
           walker->layout->lines.items[walker->line] == op;
}

/* Passes the lines up to an operation's next region, or to its end, and returns the last. */
static uint32_t pass_lines(FlowWalker *walker, IrId op) {
    while (is_at(walker, op)) walker->line++;
    return walker->line - 1;
}

/* Passes blank lines, and says whether the next is a part of the region. */
static bool is_within(FlowWalker *walker, IrId region) {
    pass_lines(walker, 0);
    if (walker->line >= walker->layout->lines.count) return false;
    const IrOp *op = ir_op(walker->program, walker->layout->lines.items[walker->line]);
    return ir_block(walker->program, op->block)->region == region;
}

static RegionFlow flow_of(const IrProgram *program, IrId op) {
    for (size_t i = 0; ir_op(program, op)->first_region && i < COUNT_OF(structured_ops); i++)
        if (word_matches(ir_op_name(program, op), structured_ops[i].names))
            return structured_ops[i].flow;
    return REGIONS_UNKNOWN;
}

static bool has_flow_inside(const IrProgram *program, IrId op) {
    IR_EACH_REGION (region, program, op) {
        if (ir_region(program, region)->first_block != ir_region(program, region)->last_block)
            return true;
        IR_EACH_BLOCK (block, program, region)
            IR_EACH_OP (inner, program, block)
                if (flow_of(program, inner) || has_flow_inside(program, inner)) return true;
    }
    return false;
}

static void walk_op(FlowWalker *walker, IrId op);

static void add_exit(FlowWalker *walker, uint32_t line) {
    walker->failed |= !array_push(&walker->exits, line);
}

/* Walks a region up to and including the lines that close it, and returns the last of those. With
 * `yields`, a block of several that ends in a yield is added to the exits. */
static uint32_t walk_region(FlowWalker *walker, IrId region, bool yields) {
    const IrProgram *program = walker->program;
    IrId current = 0;
    while (is_within(walker, region)) {
        IrId op = walker->layout->lines.items[walker->line], block = ir_op(program, op)->block;
        if (block != current) {
            if (current) start_block(walker, walker->line, false);
            MapValue *line = map_insert(&walker->block_lines, block, NULL);
            if (line) line->number = walker->line;
            walker->failed |= !line;
            current = block;
        }
        walk_op(walker, op);
        if (yields && word_matches(ir_op_name(program, op), "scf.yield memref.alloca_scope.return"))
            add_exit(walker, walker->line - 1);
    }
    return pass_lines(walker, ir_region(program, region)->op);
}

static void walk_once(FlowWalker *walker, IrId region) {
    const IrRegion *body = ir_region(walker->program, region);
    bool has_blocks = body->first_block != body->last_block;
    walk_region(walker, region, has_blocks);
    if (has_blocks) start_block(walker, walker->line, false);
}

/* `head` is the last line before the regions. An empty region has no lines, and so leads straight
 * to what follows. */
static void walk_choice(FlowWalker *walker, IrId op, RegionFlow flow, uint32_t head) {
    uint32_t count = 0, last = head;
    bool may_skip = false;
    IR_EACH_REGION (region, walker->program, op) {
        bool is_then = flow == REGIONS_IF && count++ == 0;
        if (!is_within(walker, region)) {
            may_skip = true;
            continue;
        }
        if (last != head) add_exit(walker, last);
        start_block(walker, walker->line, is_then);
        if (!is_then)
            add_branch(walker, head, walker->line,
                       flow == REGIONS_IF ? STRATA_EDGE_TAKEN : STRATA_EDGE_CASE);
        last = walk_region(walker, region, false);
    }
    if (may_skip || count == 1) add_exit(walker, head);
    start_block(walker, walker->line, true);
}

static void walk_loop(FlowWalker *walker, IrId op, RegionFlow flow, uint32_t first, uint32_t head) {
    IrId region = ir_op(walker->program, op)->first_region;
    start_block(walker, first, true);
    if (flow == REGIONS_WHILE) {
        head = walk_region(walker, region, false);
        region = ir_region(walker->program, region)->next;
    }
    add_exit(walker, head);
    if (region && is_within(walker, region)) start_block(walker, walker->line, true);
    uint32_t last = region ? walk_region(walker, region, false) : head;
    add_branch(walker, last, first, STRATA_EDGE_TAKEN);
    start_block(walker, walker->line, false);
}

/* Walks an operation for which it is not known when its regions run. Control goes on after it, and
 * no edge leads to the regions, but the loops inside them are still found. */
static void walk_unknown(FlowWalker *walker, IrId op, uint32_t head) {
    bool has_flow = has_flow_inside(walker->program, op);
    IR_EACH_REGION (region, walker->program, op) {
        if (has_flow && is_within(walker, region)) start_block(walker, walker->line, false);
        uint32_t last = walk_region(walker, region, false);
        if (has_flow) listing_flag_line(walker->listing, walker->base + last, LINE_UNKNOWN_TARGETS);
    }
    if (!has_flow) return;
    listing_flag_line(walker->listing, walker->base + head, LINE_UNKNOWN_TARGETS);
    add_exit(walker, head);
    start_block(walker, walker->line, false);
}

static void walk_op(FlowWalker *walker, IrId op) {
    uint32_t first = walker->line, head = pass_lines(walker, op);
    size_t first_exit = walker->exits.count;
    IrId region = ir_op(walker->program, op)->first_region;
    if (!region) return;
    RegionFlow flow = flow_of(walker->program, op);
    if (flow == REGIONS_ONCE) walk_once(walker, region);
    else if (flow == REGIONS_IF || flow == REGIONS_SWITCH) walk_choice(walker, op, flow, head);
    else if (flow == REGIONS_UNKNOWN) walk_unknown(walker, op, head);
    else walk_loop(walker, op, flow, first, head);
    while (walker->exits.count > first_exit)
        add_branch(walker, walker->exits.items[--walker->exits.count], walker->line,
                   STRATA_EDGE_TAKEN);
}

static strata_edge_kind successor_kind(const IrProgram *program, IrId op, bool is_first) {
    for (size_t i = 0; i < COUNT_OF(terminators); i++)
        if (word_matches(ir_op_name(program, op), terminators[i].names))
            return is_first ? terminators[i].first : terminators[i].rest;
    uint32_t count = 0;
    IR_EACH_MARK (mark, program, op)
        if (ir_mark(program, mark)->kind == IR_MARK_SUCCESSOR && ++count > 1)
            return STRATA_EDGE_CASE;
    return STRATA_EDGE_TAKEN;
}

static size_t first_mark_from(const IrLayout *layout, uint32_t line) {
    size_t low = 0, high = layout->marks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (layout->marks.items[middle].line < line) low = middle + 1;
        else high = middle;
    }
    return low;
}

static void add_successors(FlowWalker *walker, uint32_t start) {
    const IrLayout *layout = walker->layout;
    IrId previous = 0;
    for (size_t i = first_mark_from(layout, start);
         i < layout->marks.count && layout->marks.items[i].line < walker->line; i++) {
        const IrPrintedMark *printed = &layout->marks.items[i];
        const IrMark *mark = ir_mark(walker->program, printed->mark);
        if (mark->kind != IR_MARK_SUCCESSOR) continue;
        IrId op = layout->lines.items[printed->line];
        const MapValue *line = map_find(&walker->block_lines, mark->target);
        if (line)
            add_branch(walker, printed->line, (uint32_t)line->number,
                       successor_kind(walker->program, op, op != previous));
        else listing_flag_line(walker->listing, walker->base + printed->line, LINE_UNKNOWN_TARGETS);
        previous = op;
    }
}

void ir_list_control_flow(const IrProgram *program, const IrLayout *layout, uint32_t start,
                          Listing *listing, uint32_t base) {
    FlowWalker walker = {program, layout, listing, base, .line = start};
    IrId function = layout->lines.items[start];
    start_block(&walker, start, false);
    pass_lines(&walker, function);
    IR_EACH_REGION (region, program, function) {
        if (region != ir_op(program, function)->first_region && is_within(&walker, region))
            start_block(&walker, walker.line, false);
        walk_region(&walker, region, false);
    }
    add_successors(&walker, start);
    if (walker.failed) listing_fail(listing);
    map_deinit(&walker.block_lines);
    array_deinit(&walker.exits);
}
