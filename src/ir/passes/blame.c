#include "ir/passes/blame.h"

#include "ir/print/print.h"

static void append_without_spaces(Buffer *out, Str text) {
    if (!buffer_reserve(out, text.size)) return;
    for (size_t i = 0; i < text.size; i++)
        if (!is_space(text.data[i])) out->data[out->size++] = text.data[i];
}

void ir_blame_init(IrBlame *blame, Str text) {
    *blame = (IrBlame){0};
    append_without_spaces(&blame->wanted, text);
    blame->failed = !array_push(&blame->matches, false);
}

void ir_blame_deinit(IrBlame *blame) {
    buffer_deinit(&blame->wanted);
    buffer_deinit(&blame->scratch);
    array_deinit(&blame->matches);
    array_deinit(&blame->events);
    arena_deinit(&blame->arena);
}

static bool matches(IrBlame *blame, const IrProgram *program, IrId id) {
    const IrOp *op = ir_op(program, id);
    if (op->kind != IR_OPERATION) return false;
    uint32_t end = op->end;
    IR_EACH_MARK (index, program, id)
        if (ir_mark(program, index)->kind == IR_MARK_REGION)
            end = MIN(end, ir_mark(program, index)->offset);
    blame->scratch.size = 0;
    append_without_spaces(&blame->scratch, ir_text(program, op->start, end));
    return str_find(buffer_view(&blame->scratch), buffer_view(&blame->wanted)) != STR_NONE;
}

static const char *describe(IrBlame *blame, IrPart op) {
    if (!op.op) return NULL;
    blame->scratch.size = 0;
    ir_append_headline(op.program, op.op, &blame->scratch);
    return arena_text(&blame->arena, buffer_view(&blame->scratch));
}

/* Adds an event to the operation `id`, or to a new one for 0. Returns its ID. */
static uint32_t record(IrBlame *blame, uint32_t id, strata_ir_event_kind kind, IrPassRun run,
                       IrPart before, IrPart after) {
    if (!id && array_push(&blame->matches, false)) id = (uint32_t)blame->matches.count - 1;
    strata_ir_event event = {id,
                             kind,
                             run.step,
                             run.line,
                             run.pass,
                             run.function,
                             describe(blame, before),
                             describe(blame, after),
                             run.path};
    blame->failed |= !id || !array_push(&blame->events, event);
    return id;
}

/* An operation with no ID yet has been there, unchanged, since its function was first seen. */
static uint32_t ensure_id(IrBlame *blame, const IrHistory *history, uint32_t id, IrPart op) {
    return id ? id : record(blame, 0, STRATA_IR_PRESENT, history->first_seen, (IrPart){0}, op);
}

static void check(IrBlame *blame, const IrHistory *history, uint32_t *id, IrPart op) {
    if (blame->failed || blame->matches.items[*id] || !matches(blame, op.program, op.op)) return;
    *id = ensure_id(blame, history, *id, op);
    blame->matches.items[*id] = *id != 0;
}

void ir_blame_start(IrBlame *blame, IrHistory *history, IrPart part, IrCompareOptions options,
                    IrPassRun run) {
    IrRange ops = ir_part_ops(part, options);
    free(history->ids);
    *history = (IrHistory){calloc(ops.count + 1, sizeof(uint32_t)), run};
    blame->failed |= !history->ids;
    for (uint32_t i = 0; i < ops.count && !blame->failed; i++) {
        IrPart op = {part.program, ops.first + i};
        if (ir_is_skipped(part, options, op.op)) i += ir_ops_within(op.program, op.op).count - 1;
        else check(blame, history, &history->ids[i], op);
    }
}

/* Whether two paired operations have the same opcode. A diff shows a `mul` in the place of a `call`
 * as a change, but for blame one was removed and the other created. */
static bool is_same_operation(IrPart old, IrPart new) {
    return old.op && new.op &&
           str_equal(ir_op_name(old.program, old.op), ir_op_name(new.program, new.op));
}

void ir_blame_advance(IrBlame *blame, IrHistory *history, const IrComparison *comparison,
                      IrPassRun run) {
    const IrSide *before = &comparison->before, *after = &comparison->after;
    uint32_t *ids = calloc(after->ops.count + 1, sizeof *ids);
    blame->failed |= !ids;
    for (uint32_t i = 0; i < before->ops.count && !blame->failed; i++) {
        const IrMatch *match = &before->matches[i];
        IrPart old = {before->program, before->ops.first + i},
               new = {after->program, match->partner};
        if (match->state == IR_IGNORED || ir_op(old.program, old.op)->kind != IR_OPERATION)
            continue;
        if (!is_same_operation(old, new)) new.op = 0;
        static const strata_ir_event_kind kinds[] = {[IR_UNPAIRED] = STRATA_IR_REMOVED,
                                                     [IR_CHANGED] = STRATA_IR_CHANGED,
                                                     [IR_MOVED] = STRATA_IR_MOVED};
        uint32_t id = history->ids[i];
        if (match->state != IR_SAME)
            id = record(blame, ensure_id(blame, history, id, old),
                        kinds[new.op ? match->state : IR_UNPAIRED], run, old, new);
        if (new.op) ids[new.op - after->ops.first] = id;
    }
    for (uint32_t i = 0; i < after->ops.count && !blame->failed; i++) {
        IrPart new = {after->program, after->ops.first + i};
        if (after->matches[i].state == IR_IGNORED) continue;
        IrPart old = {before->program, after->matches[i].partner};
        if (!is_same_operation(old, new) && ir_op(new.program, new.op)->kind == IR_OPERATION)
            ids[i] = record(blame, 0, STRATA_IR_CREATED, run, (IrPart){0}, new);
        check(blame, history, &ids[i], new);
    }
    free(history->ids);
    history->ids = ids;
}

static int compare_events(const void *first, const void *second) {
    const strata_ir_event *a = first, *b = second;
    if (a->operation != b->operation) return COMPARE(a->operation, b->operation);
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->kind, b->kind);
}

bool ir_blame_finish(IrBlame *blame, Error *error) {
    if (blame->failed || blame->wanted.failed || blame->scratch.failed || blame->arena.failed)
        return FAIL_NO_MEMORY(error);
    size_t kept = 0;
    for (size_t i = 0; i < blame->events.count; i++)
        if (blame->matches.items[blame->events.items[i].operation])
            blame->events.items[kept++] = blame->events.items[i];
    blame->events.count = kept;
    array_sort(&blame->events, compare_events);
    for (uint32_t i = 0, id = 0, number = 0; i < kept; i++) {
        number += blame->events.items[i].operation != id;
        id = blame->events.items[i].operation;
        blame->events.items[i].operation = number;
    }
    return true;
}
