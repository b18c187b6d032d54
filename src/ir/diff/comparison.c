/* Hashes the operations of both sides, has them paired, and judges each pair. */
#include "ir/diff/comparison.h"

#include "ir/model/functions.h"

static bool describes_attributes(const IrProgram *program, IrId op) {
    const IrOp *comment = ir_op(program, op);
    return comment->kind == IR_COMMENT &&
           str_starts_with(ir_text(program, comment->start, comment->end), "; Function Attrs:");
}

IrRange ir_part_ops(IrPart part, IrCompareOptions options) {
    IrRange ops = ir_ops_within(part.program, part.op);
    if (part.op && options.are_dumps && describes_attributes(part.program, part.op - 1))
        return (IrRange){ops.first - 1, ops.count + 1};
    return ops;
}

/* Whether a label heads an entry block and has no arguments. It could be left out, so it is not
 * compared. */
static bool is_idle_label(const IrProgram *program, IrId id) {
    const IrOp *label = ir_op(program, id);
    const IrBlock *block = ir_block(program, label->block);
    if (block->index || ir_is_paddle(program->form)) return false;
    return label->next && ir_next_mention(program, id, label->first_mark) == label->end_mark;
}

bool ir_is_compared(IrPart part, IrCompareOptions options, IrId id) {
    const IrOp *op = ir_op(part.program, id);
    switch (op->kind) {
    case IR_OPERATION: return true;
    case IR_LABEL: return !is_idle_label(part.program, id);
    /* A log has all sorts of messages between its dumps. */
    case IR_UNREAD: return !options.are_dumps || op->block != IR_ROOT;
    default: return part.op && id < part.op; /* the comment on a function's attributes */
    }
}

IrHasher ir_hasher_for(IrPart part, IrCompareOptions options) {
    IrHasher hasher = {.program = part.program, .ignores_blobs = options.ignores_blobs};
    if (options.lacks_definitions) hasher.mode = IR_REFERENCES_BY_NAME;
    else if (part.op && !options.skips_functions) hasher.mode = IR_REFERENCES_BY_CONTENT;
    return hasher;
}

bool ir_is_skipped(IrPart part, IrCompareOptions options, IrId op) {
    unsigned flags = part.program->form == STRATA_IR_MLIR ? IR_FUNCTION | IR_MODULE : IR_FUNCTION;
    return options.skips_functions && op != part.op && ir_op(part.program, op)->flags & flags;
}

static void hash_ops(IrSide *side, IrCompareOptions options) {
    const IrProgram *program = side->program;
    IrId wrapper = ir_region(program, side->region)->op;
    for (IrId op = side->ops.first; ir_range_has(side->ops, op); op++) {
        if (ir_is_skipped((IrPart){program, side->op}, options, op)) {
            op += ir_ops_within(program, op).count - 1;
        } else if (op != wrapper && ir_is_compared((IrPart){program, side->op}, options, op)) {
            uint64_t hash = ir_hash_op(&side->hasher, op);
            *ir_match(side, op) = (IrMatch){hash, hash, 0, IR_UNPAIRED, false};
        }
    }
}

static IrRange blocks_within(const IrProgram *program, IrId op, IrRange ops) {
    if (!op) return (IrRange){IR_ROOT, (uint32_t)program->blocks.count - IR_ROOT};
    IrId first = ir_region(program, ir_op(program, op)->first_region)->first_block, end = first;
    while (first && end < program->blocks.count &&
           ir_range_has(ops, ir_region(program, ir_block(program, end)->region)->op))
        end++;
    return (IrRange){first, end - first};
}

/* Whether the program is in a module already, so that a tool which prints it would add none. */
static bool has_module(const IrProgram *program) {
    if (program->form == STRATA_IR_MLIR) return ir_outermost_module(program);
    IR_EACH_OP (op, program, IR_ROOT)
        if (ir_op(program, op)->flags & IR_MODULE) return true;
    return false;
}

/* The region of a plain module that holds all of a program, or 0. */
static IrId wrapped_region(const IrProgram *program) {
    IrId module = 0;
    IR_EACH_OP (op, program, IR_ROOT) {
        if (ir_op(program, op)->kind > IR_UNREAD) continue;
        if (module) return 0;
        module = op;
    }
    const IrOp *op = ir_op(program, module);
    /* Only an operation with a region is sure to have a mark. */
    if (!(op->flags & IR_MODULE) || !op->first_region) return 0;
    const IrRegion *region = ir_region(program, op->first_region);
    Str head = ir_text(program, op->start, ir_mark(program, op->first_mark)->offset);
    bool is_plain = ir_is_paddle(program->form) || str_is(head, "module {") ||
                    str_is(head, "builtin.module {") ||
                    (str_is(head, "\"builtin.module\"() ({") && !op->attributes.count);
    return is_plain && !region->next ? op->first_region : 0;
}

static bool side_init(IrSide *side, IrPart part, IrId region, IrCompareOptions options) {
    *side = (IrSide){.program = part.program, .op = part.op, .region = part.op ? 0 : region};
    side->hasher = ir_hasher_for(part, options);
    side->ops = ir_part_ops(part, options);
    side->blocks = blocks_within(part.program, part.op, side->ops);
    side->matches = calloc(side->ops.count + 1, sizeof *side->matches);
    side->block_partners = calloc(side->blocks.count + 1, sizeof *side->block_partners);
    if (!side->matches || !side->block_partners) return false;
    hash_ops(side, options);
    return true;
}

bool ir_collect(const IrSide *side, IrId region, IrOps *ops) {
    if (!region && side->op)
        return (side->ops.first == side->op || array_push(ops, side->ops.first)) &&
               array_push(ops, side->op);
    IR_EACH_BLOCK (block, side->program, region ? region : side->region)
        IR_EACH_OP (op, side->program, block)
            if (ir_match(side, op)->state != IR_IGNORED && !array_push(ops, op)) return false;
    return true;
}

bool ir_rename(IrComparison *comparison, IrRenamingKind kind, IrId before, IrId after) {
    uint64_t forward = (uint64_t)before << 3 | kind << 1,
             backward = (uint64_t)after << 3 | kind << 1 | 1;
    const MapValue *known = map_find(&comparison->renamings, forward);
    if (known) return known->number == after;
    if (map_find(&comparison->renamings, backward)) return false;
    MapValue *entry = map_insert(&comparison->renamings, forward, NULL);
    if (entry) entry->number = after;
    comparison->failed |= !entry || !map_insert(&comparison->renamings, backward, NULL);
    return true;
}

void ir_note_definitions(IrComparison *comparison, IrId before, IrId after) {
    bool added = false;
    comparison->failed |=
        !map_insert(&comparison->verdicts, ~((uint64_t)before << 32 | after), &added) ||
        (added && !array_push(&comparison->definitions, (IrDefinitions){before, after}));
}

static IrId block_partner(const IrSide *side, IrId block) {
    return ir_range_has(side->blocks, block) ? side->block_partners[block - side->blocks.first] : 0;
}

static IrId same_place(IrId id, IrRange ours, IrRange theirs) {
    return ours.count == theirs.count && ir_range_has(ours, id) ? theirs.first + (id - ours.first)
                                                                : 0;
}

/* A value's counterpart on the other side: the result or argument at the same index in the partner
 * of its operation or block. 0 if there is none. */
static IrId value_partner(const IrSide *side, const IrSide *other, IrId id) {
    const IrValue *value = ir_value(side->program, id);
    if (value->kind == IR_ARGUMENT)
        return same_place(id, ir_block(side->program, value->owner)->arguments,
                          ir_block(other->program, block_partner(side, value->owner))->arguments);
    return same_place(id, ir_op(side->program, value->owner)->results,
                      ir_op(other->program, ir_match(side, value->owner)->partner)->results);
}

static bool defines_value(const IrSide *side, IrId id) {
    const IrValue *value = ir_value(side->program, id);
    return value->kind != IR_UNDEFINED &&
           ir_range_has(value->kind == IR_RESULT ? side->ops : side->blocks, value->owner);
}

static bool names_correspond(IrComparison *comparison, const IrMark *old, const IrMark *new) {
    const IrSide *before = &comparison->before, *after = &comparison->after;
    bool is_value = ir_mentions_value(old);
    bool has_old =
        is_value ? defines_value(before, old->target) : ir_range_has(before->blocks, old->target);
    bool has_new =
        is_value ? defines_value(after, new->target) : ir_range_has(after->blocks, new->target);
    if (!has_old || !has_new) {
        /* What is defined outside the compared part is known only by its name. In LLVM's dumps even
         * that is not compared, since a loop's dump may have renumbered it. */
        if (comparison->options.are_dumps && before->program->form == STRATA_IR_LLVM) return true;
        return has_old == has_new &&
               str_equal(ir_mark_text(before->program, old), ir_mark_text(after->program, new));
    }
    IrId forward =
        is_value ? value_partner(before, after, old->target) : block_partner(before, old->target);
    IrId backward =
        is_value ? value_partner(after, before, new->target) : block_partner(after, new->target);
    if (forward || backward) return forward == new->target;
    /* Neither definition is paired, so one shows as removed and the other as added. Taking that as
     * a renaming keeps their users from showing as changed too. */
    return ir_rename(comparison, is_value ? IR_RENAMED_VALUE : IR_RENAMED_BLOCK, old->target,
                     new->target);
}

static bool mentions_correspond(IrComparison *comparison, const IrMark *old, const IrMark *new) {
    if (ir_mentions_value(old) != ir_mentions_value(new) ||
        ir_mentions_block(old) != ir_mentions_block(new))
        return false;
    if (ir_mentions_value(old) || ir_mentions_block(old))
        return names_correspond(comparison, old, new);
    return ir_metadata_corresponds(comparison, old->target, new->target);
}

/* The next mention to compare, from the mark `index` on. It skips references, because the hashes
 * cover those, and one side may have spelled out an alias. */
static uint32_t next_to_judge(const IrProgram *program, IrId op, uint32_t index) {
    while ((index = ir_next_mention(program, op, index)) < ir_op(program, op)->end_mark &&
           ir_mark(program, index)->kind == IR_MARK_ALIAS)
        index++;
    return index;
}

static bool all_mentions_correspond(IrComparison *comparison, IrId old, IrId new) {
    const IrProgram *before = comparison->before.program, *after = comparison->after.program;
    uint32_t a = ir_op(before, old)->first_mark, b = ir_op(after, new)->first_mark;
    for (;; a++, b++) {
        a = next_to_judge(before, old, a);
        b = next_to_judge(after, new, b);
        bool has_old = a < ir_op(before, old)->end_mark, has_new = b < ir_op(after, new)->end_mark;
        if (!has_old || !has_new) return has_old == has_new;
        if (!mentions_correspond(comparison, ir_mark(before, a), ir_mark(after, b))) return false;
    }
}

static void judge(IrComparison *comparison) {
    IrSide *before = &comparison->before, *after = &comparison->after;
    for (IrId op = after->ops.first; ir_range_has(after->ops, op); op++) {
        IrMatch *new = ir_match(after, op);
        comparison->counts.added += new->state == IR_UNPAIRED || new->state == IR_MOVED;
        if (new->state != IR_SAME || ir_origin(comparison, op) == new->partner) continue;
        IrMatch *old = ir_match(before, new->partner);
        if (old->hash == new->hash && all_mentions_correspond(comparison, new->partner, op))
            continue;
        old->state = new->state = IR_CHANGED;
        comparison->counts.changed++;
    }
    if (comparison->counts.changed) ir_note_changed_references(comparison);
    for (uint32_t i = 0; i < before->ops.count; i++)
        comparison->counts.removed +=
            before->matches[i].state == IR_UNPAIRED || before->matches[i].state == IR_MOVED;
}

bool ir_comparison_init(IrComparison *comparison, IrPart before, IrPart after,
                        IrCompareOptions options, const Task *task, Error *error) {
    options.ignores_blobs = (before.program->lacks_blobs && !before.program->has_blobs) ||
                            (after.program->lacks_blobs && !after.program->has_blobs);
    *comparison = (IrComparison){.options = options};
    /* Tools put a module around a program that has none, so if only one side has a plain module,
     * what is inside that is compared. */
    bool are_whole = !before.op && !after.op;
    IrId old = !are_whole || has_module(after.program) ? 0 : wrapped_region(before.program);
    IrId new = !are_whole || has_module(before.program) ? 0 : wrapped_region(after.program);
    comparison->failed = !side_init(&comparison->before, before, MAX(old, IR_ROOT), options) ||
                         !side_init(&comparison->after, after, MAX(new, IR_ROOT), options);
    bool goes_on = task_continue(task, error);
    if (goes_on && !comparison->failed) ir_align(comparison);
    if (goes_on && !comparison->failed) judge(comparison);
    goes_on &= ir_hasher_deinit(&comparison->before.hasher, error);
    goes_on &= ir_hasher_deinit(&comparison->after.hasher, error);
    return goes_on && (!comparison->failed || FAIL_NO_MEMORY(error));
}

void ir_warn_of_missing_blobs(const IrProgram *program, const Task *task) {
    if (program->lacks_blobs)
        task_warn(task, "%s: leaves out the data of a dense_resource, so that was not compared",
                  program->name);
}

void ir_comparison_deinit(IrComparison *comparison) {
    free(comparison->before.matches);
    free(comparison->before.block_partners);
    free(comparison->after.matches);
    free(comparison->after.block_partners);
    array_deinit(&comparison->definitions);
    map_deinit(&comparison->verdicts);
    map_deinit(&comparison->renamings);
}
