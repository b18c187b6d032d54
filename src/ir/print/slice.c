/* A value depends on the operation that defines it, on that operation's operands and regions, and
 * on the operations around it. A block's argument depends on whatever passes it. What flows through
 * memory is not followed. */
#include "ir/print/slice.h"

#include "base/buffer.h"

typedef struct {
    const IrProgram *program;
    bool *kept;
    bool *whole;   /* for each operation: all that is inside it is kept */
    bool *entered; /* for each region: what passes arguments to its blocks is kept */
    IrId *queue;   /* of kept operations whose operands are yet to be followed */
    size_t queued;
} Slicer;

/* Keeps an operation's own lines, with the labels and operations that it stands under. */
static void keep(Slicer *slicer, IrId op) {
    const IrProgram *program = slicer->program;
    for (; op && !slicer->kept[op]; op = ir_parent(program, op)) {
        slicer->kept[op] = true;
        slicer->queue[slicer->queued++] = op;
        for (IrId label = ir_block(program, ir_op(program, op)->block)->label;
             ir_op(program, label)->kind == IR_LABEL; label = ir_op(program, label)->next)
            slicer->kept[label] = true;
    }
}

static void keep_whole(Slicer *slicer, IrId op) {
    if (slicer->whole[op]) return;
    IrRange inside = ir_op(slicer->program, op)->first_region ? ir_ops_within(slicer->program, op)
                                                              : (IrRange){op, 1};
    for (IrId each = inside.first; each < inside.first + inside.count; each++) {
        slicer->whole[each] = true;
        if (ir_op(slicer->program, each)->kind <= IR_UNREAD) keep(slicer, each);
    }
}

static bool passes_arguments(const IrProgram *program, IrId op) {
    IR_EACH_MARK (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->kind == IR_MARK_SUCCESSOR && ir_block(program, mark->target)->arguments.count)
            return true;
    }
    return false;
}

static void keep_branches(Slicer *slicer, IrId region) {
    if (slicer->entered[region]) return;
    slicer->entered[region] = true;
    IR_EACH_BLOCK (block, slicer->program, region)
        IR_EACH_OP (op, slicer->program, block)
            if (passes_arguments(slicer->program, op)) keep(slicer, op);
}

static void keep_definition(Slicer *slicer, IrId id) {
    const IrProgram *program = slicer->program;
    const IrValue *value = ir_value(program, id);
    if (value->kind == IR_RESULT) keep_whole(slicer, value->owner);
    if (value->kind != IR_ARGUMENT) return;
    const IrBlock *block = ir_block(program, value->owner);
    IrId owner = ir_region(program, block->region)->op;
    keep(slicer, block->label ? block->label : owner);
    if (block->index) {
        keep_branches(slicer, block->region);
    } else if (!(ir_op(program, owner)->flags & (IR_FUNCTION | IR_MODULE | IR_FRAGMENT))) {
        /* A loop's arguments also depend on what its regions yield. */
        IR_EACH_REGION (region, program, owner) {
            IrId last = 0;
            IR_EACH_OP (op, program, ir_region(program, region)->last_block)
                if (ir_op(program, op)->kind == IR_OPERATION) last = op;
            if (ir_op(program, last)->uses.count && !ir_op(program, last)->results.count &&
                (ir_op(program, owner)->results.count ||
                 ir_op(program, owner)->first_region != region))
                keep(slicer, last);
        }
    }
}

static IrId defining_op(const IrProgram *program, const IrValue *value) {
    if (value->kind != IR_ARGUMENT) return value->owner;
    return ir_region(program, ir_block(program, value->owner)->region)->op;
}

/* Keeps the definition of each value of that name, which must all be in one function. */
static bool keep_named(Slicer *slicer, IrId within, Str name, Error *error) {
    const IrProgram *program = slicer->program;
    IrRange range = ir_ops_within(program, within);
    Buffer homes = {0};
    size_t home_count = 0;
    IrId home = 0;
    for (IrId id = 1; id < program->values.count; id++) {
        const IrValue *value = ir_value(program, id);
        IrId op = defining_op(program, value);
        if (value->kind == IR_UNDEFINED || (within && op - range.first >= range.count) ||
            !str_equal(str_skip(ir_span(program, value->name), 1), name))
            continue;
        keep_definition(slicer, id);
        IrId function = ir_enclosing_function(program, op);
        if (home_count && function == home) continue;
        home = function;
        if (home_count++ < 10) buffer_printf(&homes, "  %.*s\n", STR_ARG(ir_symbol(program, home)));
    }
    if (home_count == 0)
        error_set(error, STRATA_NOT_FOUND, "%s: no value is named %%%.*s", program->name,
                  STR_ARG(name));
    if (home_count > 1) {
        error_set(error, STRATA_AMBIGUOUS, "%s: %zu functions have a %%%.*s; name the function",
                  program->name, home_count, STR_ARG(name));
        error_set_detail(error, buffer_view(&homes));
    }
    buffer_deinit(&homes);
    return home_count == 1;
}

bool *ir_slice(const IrProgram *program, IrId within, Str name, Error *error) {
    Slicer slicer = {
        .program = program,
        .kept = calloc(program->ops.count, sizeof(bool)),
        .whole = calloc(program->ops.count, sizeof(bool)),
        .entered = calloc(program->regions.count, sizeof(bool)),
        .queue = calloc(program->ops.count, sizeof(IrId)),
    };
    name = str_trim(name);
    str_consume(&name, "%");
    name = str_cut(&name, '#');
    bool found = slicer.kept && slicer.whole && slicer.entered && slicer.queue
                     ? keep_named(&slicer, within, name, error)
                     : FAIL_NO_MEMORY(error);
    while (found && slicer.queued) {
        IrRange uses = ir_op(program, slicer.queue[--slicer.queued])->uses;
        for (uint32_t i = 0; i < uses.count; i++)
            keep_definition(&slicer, program->uses.items[uses.first + i].value);
    }
    free(slicer.whole);
    free(slicer.entered);
    free(slicer.queue);
    if (!found) free(slicer.kept);
    return found ? slicer.kept : NULL;
}

static void keep_aliases_of(const IrProgram *program, IrId op, bool *needed) {
    IR_EACH_MARK (index, program, op)
        if (ir_mark(program, index)->kind == IR_MARK_ALIAS &&
            ir_mark(program, index)->detail != IR_REFERS_TO_SYMBOL)
            needed[ir_mark(program, index)->target] = true;
}

void ir_keep_aliases(const IrProgram *program, IrId within, const bool *kept, bool *needed) {
    IrRange range = ir_ops_within(program, within);
    bool has_location = false;
    for (IrId op = range.first; op < range.first + range.count; op++) {
        if (kept && !kept[op]) continue;
        keep_aliases_of(program, op, needed);
        IR_EACH_MARK (index, program, op) {
            const IrMark *mark = ir_mark(program, index);
            has_location |=
                mark->kind == IR_MARK_LOCATION && str_contains(ir_mark_text(program, mark), "#");
        }
    }
    /* An alias may only mention earlier ones, so one pass backwards finds them all. Mentions inside
     * locations are not marked, so if any location has one, every location's definition is kept. */
    for (IrId op = (IrId)program->ops.count; --op;) {
        needed[op] |= has_location && ir_op(program, op)->kind == IR_DEBUG;
        if (needed[op]) keep_aliases_of(program, op, needed);
    }
}
