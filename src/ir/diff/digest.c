#include "ir/diff/digest.h"

#include "base/hash.h"

typedef enum { NUMBERED_OP, NUMBERED_BLOCK, NUMBERED_REGION } NumberedKind;

typedef struct {
    const IrProgram *program;
    IrRange ops;
    Map numbers; /* of operations, blocks and regions, in the order of their first mention */
    IrMetadataHasher metadata;
    uint64_t digest;
    bool failed;
} IrDigester;

static void add(IrDigester *digester, uint64_t value) {
    digester->digest = hash_combine(digester->digest, value);
}

static void add_numbered(IrDigester *digester, NumberedKind kind, IrId id) {
    bool added;
    MapValue *entry = map_insert(&digester->numbers, (uint64_t)id << 2 | kind, &added);
    if (entry && added) entry->number = digester->numbers.count;
    if (entry) add(digester, entry->number << 2 | kind);
    digester->failed |= !entry;
}

static bool holds_block(const IrDigester *digester, IrId block) {
    const IrProgram *program = digester->program;
    return block && ir_range_has(digester->ops,
                                 MAX(ir_region(program, ir_block(program, block)->region)->op, 1));
}

static void add_mention(IrDigester *digester, const IrMark *mark) {
    const IrProgram *program = digester->program;
    const IrValue *value = ir_value(program, ir_mentions_value(mark) ? mark->target : 0);
    if (mark->kind == IR_MARK_METADATA || mark->kind == IR_MARK_ATTACHMENT) {
        add(digester, ir_hash_metadata(&digester->metadata, mark->target));
    } else if (value->kind == IR_RESULT && ir_range_has(digester->ops, value->owner)) {
        add_numbered(digester, NUMBERED_OP, value->owner);
        add(digester, mark->target - ir_op(program, value->owner)->results.first);
    } else if (value->kind == IR_ARGUMENT && holds_block(digester, value->owner)) {
        add_numbered(digester, NUMBERED_BLOCK, value->owner);
        add(digester, mark->target - ir_block(program, value->owner)->arguments.first);
    } else if (ir_mentions_block(mark) && holds_block(digester, mark->target)) {
        add_numbered(digester, NUMBERED_BLOCK, mark->target);
    } else if (mark->kind != IR_MARK_ALIAS) {
        /* All that is known of something outside is its name. */
        add(digester, hash_str(ir_mark_text(program, mark)));
    }
}

static void add_op(IrDigester *digester, IrId op) {
    const IrProgram *program = digester->program;
    IrId block = ir_op(program, op)->block;
    if (ir_op(program, op)->results.count) add_numbered(digester, NUMBERED_OP, op);
    add_numbered(digester, NUMBERED_BLOCK, block);
    add_numbered(digester, NUMBERED_REGION, ir_block(program, block)->region);
    IR_EACH_REGION (region, program, op) add_numbered(digester, NUMBERED_REGION, region);
    IR_EACH_MENTION (index, program, op) add_mention(digester, ir_mark(program, index));
}

bool ir_digest(IrPart part, IrCompareOptions options, uint64_t *digest, Error *error) {
    IrDigester digester = {part.program, ir_part_ops(part, options),
                           .metadata = {.program = part.program}};
    IrHasher hasher = ir_hasher_for(part, options);
    for (IrId op = digester.ops.first; ir_range_has(digester.ops, op); op++) {
        if (!ir_is_compared(part, options, op)) continue;
        add(&digester, ir_hash_op(&hasher, op));
        add_op(&digester, op);
    }
    *digest = digester.digest;
    map_deinit(&digester.numbers);
    bool is_whole = ir_metadata_hasher_deinit(&digester.metadata) && !digester.failed;
    return ir_hasher_deinit(&hasher, error) && (is_whole || FAIL_NO_MEMORY(error));
}
