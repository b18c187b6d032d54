/* An operation that changed may read the same on both sides, if only something that it refers to
 * changed. This finds those definitions, so that a diff can show them. */
#include "ir/diff/comparison.h"
#include "ir/diff/content.h"

typedef struct {
    IrComparison *comparison;
    IrHasher before, after; /* by name, to tell a definition's own text from what it leads to */
    Map visited;
} ReferenceWalk;

static void follow_references(ReferenceWalk *walk, IrId old, IrId new, unsigned depth);

/* Of a global whose initializer is a region, only the lines that differ are noted. */
static void note_data(ReferenceWalk *walk, IrId old, IrId new, unsigned depth) {
    IrRange olds = ir_ops_within(walk->before.program, old);
    IrRange news = ir_ops_within(walk->after.program, new);
    size_t known = walk->comparison->definitions.count;
    for (uint32_t i = 0; i < MIN(olds.count, news.count); i++) {
        if (ir_hash_op(&walk->before, old + i) != ir_hash_op(&walk->after, new + i)) {
            ir_note_definitions(walk->comparison, old + i, new + i);
            if (olds.count != news.count && walk->comparison->definitions.count > known + 1) break;
        }
        follow_references(walk, old + i, new + i, depth + 1);
    }
}

static bool data_differs(IrComparison *comparison, const IrMark *old, const IrMark *new) {
    const IrProgram *before = comparison->before.program, *after = comparison->after.program;
    unsigned flags = ir_op(before, old->target)->flags & ir_op(after, new->target)->flags;
    /* When whole programs are compared, a changed global or type has its own rows in the diff. */
    IrReferenceMode mode = comparison->before.hasher.mode;
    bool ignores_blobs = comparison->options.ignores_blobs;
    if (!(flags & IR_DATA) || mode == IR_REFERENCES_BY_NAME ||
        (mode == IR_REFERENCES_IN_PLACE && !(flags & IR_RESOURCE)))
        return false;
    /* If the operation now names another global, that is the change. */
    if (old->detail == IR_REFERS_TO_SYMBOL && !(flags & IR_ANONYMOUS) &&
        !str_equal(ir_mark_text(before, old), ir_mark_text(after, new)))
        return false;
    uint64_t first = ir_content_hash(before, old->target, ignores_blobs);
    uint64_t second = ir_content_hash(after, new->target, ignores_blobs);
    comparison->failed |= !first || !second;
    return first != second;
}

static bool alias_differs(IrComparison *comparison, IrId old, IrId new) {
    IrSide *before = &comparison->before, *after = &comparison->after;
    if (before->program->form == STRATA_IR_LLVM && before->hasher.mode == IR_REFERENCES_BY_NAME)
        return false;
    return ir_hash_op(&before->hasher, old) != ir_hash_op(&after->hasher, new);
}

static void follow_reference(ReferenceWalk *walk, const IrMark *old, const IrMark *new,
                             unsigned depth) {
    IrComparison *comparison = walk->comparison;
    if (!old->target || !new->target || old->detail != new->detail ||
        (depth && ir_op(walk->before.program, old->target)->flags & IR_VARIABLE))
        return;
    bool added = false;
    comparison->failed |=
        !map_insert(&walk->visited, (uint64_t)old->target << 32 | new->target, &added);
    if (!added) return;
    if (old->detail != IR_REFERS_TO_ALIAS) {
        if (data_differs(comparison, old, new)) note_data(walk, old->target, new->target, depth);
    } else if (alias_differs(comparison, old->target, new->target)) {
        ir_note_definitions(comparison, old->target, new->target);
        follow_references(walk, old->target, new->target, depth + 1);
    }
}

static uint32_t next_reference(const IrProgram *program, IrId op, uint32_t index) {
    while ((index = ir_next_mention(program, op, index)) < ir_op(program, op)->end_mark &&
           ir_mark(program, index)->kind != IR_MARK_ALIAS)
        index++;
    return index;
}

/* Takes the references of two operations in step. */
static void follow_references(ReferenceWalk *walk, IrId old, IrId new, unsigned depth) {
    const IrProgram *before = walk->before.program, *after = walk->after.program;
    uint32_t a = ir_op(before, old)->first_mark, b = ir_op(after, new)->first_mark;
    for (; depth < STRATA_IR_MAX_NESTING; a++, b++) {
        a = next_reference(before, old, a);
        b = next_reference(after, new, b);
        if (a >= ir_op(before, old)->end_mark || b >= ir_op(after, new)->end_mark) return;
        follow_reference(walk, ir_mark(before, a), ir_mark(after, b), depth);
    }
}

void ir_note_changed_references(IrComparison *comparison) {
    const IrSide *after = &comparison->after;
    ReferenceWalk walk = {comparison,
                          .before = {comparison->before.program, .mode = IR_REFERENCES_BY_NAME},
                          .after = {after->program, .mode = IR_REFERENCES_BY_NAME}};
    for (IrId op = after->ops.first; ir_range_has(after->ops, op); op++)
        if (ir_match(after, op)->state == IR_CHANGED)
            follow_references(&walk, ir_match(after, op)->partner, op, 0);
    comparison->failed |= !ir_hasher_deinit(&walk.before, NULL);
    comparison->failed |= !ir_hasher_deinit(&walk.after, NULL);
    map_deinit(&walk.visited);
}
