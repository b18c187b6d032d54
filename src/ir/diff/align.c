/* Pairs the operations of two regions. They are first matched as sequences by a key that sees much
 * of their surroundings; what is left between those pairs is matched by ever looser keys. */
#include "base/hash.h"
#include "base/sequence.h"
#include "ir/diff/comparison.h"

/* What two operations must share to be paired, in the order in which these are tried. */
typedef enum {
    BY_ORIGIN,       /* one is a copy of the other: see IrCompareOptions.origins */
    BY_SURROUNDINGS, /* their context hashes, and those of their operands */
    BY_OPERANDS,     /* their hashes, and those of their operands */
    BY_HASH,
    BY_NAME,  /* their opcode */
    BY_LABEL, /* for labels alone: how many more follow */
    BY_PLACE,
} AlignKey;

typedef struct {
    IrId *ops;
    uint32_t count;
} OpSlice;

/* The operation that stands for what a mark mentions, if it is compared. */
static IrMatch *mentioned(const IrSide *side, const IrMark *mark) {
    const IrProgram *program = side->program;
    IrId op = 0;
    if (ir_mentions_block(mark)) op = ir_block(program, mark->target)->label;
    if (mark->kind == IR_MARK_USE && ir_value(program, mark->target)->kind == IR_RESULT)
        op = ir_value(program, mark->target)->owner;
    return ir_range_has(side->ops, op) ? ir_match(side, op) : NULL;
}

/* Operations that have one hash, such as allocas, loops and labels, are told apart by their users
 * and by what is inside them. Those are summed, so that their order does not matter. */
static void add_context_hashes(const IrSide *side) {
    const IrProgram *program = side->program;
    for (IrId op = side->ops.first; ir_range_has(side->ops, op); op++) {
        const IrMatch *match = ir_match(side, op);
        if (match->state == IR_IGNORED) continue;
        uint64_t place = 2;
        IR_EACH_MENTION (index, program, op) {
            IrMatch *used = mentioned(side, ir_mark(program, index));
            if (used) used->context_hash += hash_combine(match->hash, place);
            place++;
        }
        IrId holders[] = {ir_block(program, ir_op(program, op)->block)->label,
                          ir_parent(program, op)};
        for (size_t i = 0; i < COUNT_OF(holders); i++)
            if (ir_range_has(side->ops, holders[i]))
                ir_match(side, holders[i])->context_hash += hash_combine(match->hash, i);
    }
}

static uint64_t key_with_operands(const IrSide *side, IrId op, bool with_context) {
    const IrProgram *program = side->program;
    uint64_t key = with_context ? ir_match(side, op)->context_hash : ir_match(side, op)->hash;
    IR_EACH_MENTION (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        const IrMatch *used = mentioned(side, mark);
        const IrValue *value = ir_value(program, mark->kind == IR_MARK_USE ? mark->target : 0);
        if (used) key = hash_combine(key, with_context ? used->context_hash : used->hash);
        else if (value->kind == IR_ARGUMENT)
            key =
                hash_combine(key, mark->target - ir_block(program, value->owner)->arguments.first);
    }
    return key;
}

static uint64_t key_of(const IrSide *side, IrId id, AlignKey key_kind) {
    const IrOp *op = ir_op(side->program, id);
    if (key_kind <= BY_OPERANDS) return key_with_operands(side, id, key_kind == BY_SURROUNDINGS);
    /* Two functions are not alike just for being functions. */
    if (key_kind == BY_HASH || op->symbol.end) return ir_match(side, id)->hash;
    return hash_combine(hash_str(ir_op_name(side->program, id)), op->kind);
}

/* Computes the key by which each operation of a run is matched. All labels look alike, so a label
 * is matched by its block's content, or else after the operations around it, counting from the
 * run's end: the last label before a pair heads that pair's block on both sides. */
static void make_keys(const IrComparison *comparison, const IrSide *side, OpSlice run,
                      AlignKey key_kind, uint64_t *keys) {
    bool is_after = side == &comparison->after;
    uint64_t later_labels = 0;
    for (uint32_t i = run.count; i--;) {
        IrId op = run.ops[i];
        bool is_label = ir_op(side->program, op)->kind == IR_LABEL;
        uint64_t unmatchable = (uint64_t)(is_after + 1) << 32;
        if (key_kind == BY_ORIGIN) keys[i] = is_after ? ir_origin(comparison, op) : op;
        else if (key_kind == BY_LABEL) keys[i] = is_label ? later_labels++ : unmatchable;
        else if (is_label && key_kind != BY_SURROUNDINGS) keys[i] = unmatchable;
        else keys[i] = key_of(side, op, key_kind);
    }
}

static void pair(const IrComparison *comparison, IrId old, IrId new, IrMatchState state) {
    IrMatch *before = ir_match(&comparison->before, old);
    IrMatch *after = ir_match(&comparison->after, new);
    before->partner = new;
    after->partner = old;
    before->state = after->state = (uint8_t)state;
}

/* The last resort: if two runs are equally long, pairs their operations by position, where the two
 * agree in kind, in number of results and in whether they have regions. */
static void pair_by_place(const IrComparison *comparison, OpSlice before, OpSlice after) {
    if (before.count != after.count) return;
    for (uint32_t i = 0; i < before.count; i++) {
        const IrOp *old = ir_op(comparison->before.program, before.ops[i]);
        const IrOp *new = ir_op(comparison->after.program, after.ops[i]);
        if (old->kind == new->kind && old->results.count == new->results.count &&
            !old->first_region == !new->first_region)
            pair(comparison, before.ops[i], after.ops[i], IR_SAME);
    }
}

static void align_runs(IrComparison *comparison, OpSlice before, OpSlice after, AlignKey key_kind) {
    if (before.count == 0 || after.count == 0 || comparison->failed) return;
    if (key_kind == BY_PLACE) {
        pair_by_place(comparison, before, after);
        return;
    }
    uint64_t *keys = malloc(((size_t)before.count + after.count) * sizeof *keys);
    uint32_t *partners = malloc(before.count * sizeof *partners);
    if (keys) {
        make_keys(comparison, &comparison->before, before, key_kind, keys);
        make_keys(comparison, &comparison->after, after, key_kind, keys + before.count);
    }
    bool matched = keys && partners &&
                   sequence_match((Sequence){keys, before.count},
                                  (Sequence){keys + before.count, after.count}, partners);
    free(keys);
    comparison->failed |= !matched;
    for (uint32_t i = 0, a = 0, b = 0; matched && i <= before.count; i++) {
        uint32_t partner = i < before.count ? partners[i] : after.count;
        if (partner == SEQUENCE_UNMATCHED) continue;
        align_runs(comparison, (OpSlice){before.ops + a, i - a},
                   (OpSlice){after.ops + b, partner - b}, key_kind + 1);
        if (i < before.count) pair(comparison, before.ops[i], after.ops[partner], IR_SAME);
        a = i + 1;
        b = partner + 1;
    }
    free(partners);
}

static OpSlice unpaired_run(const IrSide *side, IrOps *ops) {
    OpSlice run = {ops->items, 0};
    for (size_t i = 0; i < ops->count; i++)
        if (ir_match(side, ops->items[i])->state == IR_UNPAIRED)
            run.ops[run.count++] = ops->items[i];
    return run;
}

static Str identifying_symbol(const IrSide *side, IrId op) {
    /* In an excerpt, a constant's users know it by its content. */
    unsigned nameless = side->program->op_hashes.count ? IR_ANONYMOUS : IR_LITERAL;
    return ir_op(side->program, op)->flags & nameless ? STR("") : ir_symbol(side->program, op);
}

static void pair_by_symbol(IrComparison *comparison, const IrOps *before, const IrOps *after) {
    StrMap symbols = {0};
    for (size_t i = before->count; i--;) {
        Str symbol = identifying_symbol(&comparison->before, before->items[i]);
        MapValue *entry = symbol.size ? str_map_insert(&symbols, symbol, NULL) : NULL;
        if (entry) entry->number = before->items[i];
        comparison->failed |= symbol.size && !entry;
    }
    for (size_t i = 0; i < after->count; i++) {
        IrId new = after->items[i];
        MapValue *entry = str_map_find(&symbols, identifying_symbol(&comparison->after, new));
        if (!entry || !entry->number) continue;
        IrId old = (IrId)entry->number;
        entry->number = 0;
        pair(comparison, old, new, IR_SAME);
        ir_match(&comparison->before, old)->is_unordered = true;
        ir_match(&comparison->after, new)->is_unordered = true;
    }
    str_map_deinit(&symbols);
}

static void pair_blocks(const IrComparison *comparison, IrId old, IrId new) {
    const IrSide *before = &comparison->before, *after = &comparison->after;
    if (!ir_range_has(before->blocks, old) || !ir_range_has(after->blocks, new)) return;
    IrId *forward = &before->block_partners[old - before->blocks.first];
    IrId *backward = &after->block_partners[new - after->blocks.first];
    if (*forward || *backward) return;
    *forward = new;
    *backward = old;
}

static void align_regions(IrComparison *comparison, IrId old, IrId new, bool is_unordered);

static void align_insides(IrComparison *comparison, IrId old_id, IrId new_id) {
    const IrProgram *before = comparison->before.program, *after = comparison->after.program;
    const IrOp *old = ir_op(before, old_id), *new = ir_op(after, new_id);
    if (old->kind == IR_LABEL && new->kind == IR_LABEL)
        pair_blocks(comparison, old->block, new->block);
    for (IrId a = old->first_region, b = new->first_region; a && b;
         a = ir_region(before, a)->next, b = ir_region(after, b)->next)
        align_regions(comparison, a, b, old->flags & new->flags & IR_MODULE);
}

/* Pairs the blocks and operations of two regions. `old` and `new` are 0 for the outermost ones. */
static void align_regions(IrComparison *comparison, IrId old, IrId new, bool is_unordered) {
    const IrSide *before = &comparison->before, *after = &comparison->after;
    pair_blocks(comparison, ir_region(before->program, old ? old : before->region)->first_block,
                ir_region(after->program, new ? new : after->region)->first_block);
    IrOps olds = {0}, news = {0}, all_news = {0};
    comparison->failed |= !ir_collect(before, old, &olds) || !ir_collect(after, new, &news) ||
                          !ir_collect(after, new, &all_news);
    if (is_unordered) pair_by_symbol(comparison, &olds, &news);
    align_runs(comparison, unpaired_run(before, &olds), unpaired_run(after, &news),
               comparison->options.origins ? BY_ORIGIN : BY_SURROUNDINGS);
    array_deinit(&olds);
    array_deinit(&news);
    for (size_t i = 0; i < all_news.count && !comparison->failed; i++) {
        IrId partner = ir_match(after, all_news.items[i])->partner;
        if (partner) align_insides(comparison, partner, all_news.items[i]);
    }
    array_deinit(&all_news);
}

static bool may_have_moved(const IrSide *side, IrId id) {
    const IrOp *op = ir_op(side->program, id);
    return ir_match(side, id)->state == IR_UNPAIRED && op->kind == IR_OPERATION &&
           !op->first_region;
}

/* Pairs what was removed in one place and added in another, where there is no doubt which. */
static void find_moves(IrComparison *comparison) {
    const IrSide *sides[] = {&comparison->before, &comparison->after};
    Map by_key[2] = {0}; /* a key, to the one operation that has it, or to 0 for several */
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (IrId op = sides[i]->ops.first; ir_range_has(sides[i]->ops, op); op++) {
            if (!may_have_moved(sides[i], op)) continue;
            bool added;
            MapValue *entry = map_insert(&by_key[i], key_of(sides[i], op, BY_OPERANDS), &added);
            if (entry) entry->number = added ? op : 0;
            comparison->failed |= !entry;
        }
    }
    for (IrId op = sides[1]->ops.first; ir_range_has(sides[1]->ops, op) && !comparison->failed;
         op++) {
        if (!may_have_moved(sides[1], op)) continue;
        uint64_t key = key_of(sides[1], op, BY_OPERANDS);
        const MapValue *old = map_find(&by_key[0], key);
        if (old && old->number && map_find(&by_key[1], key)->number)
            pair(comparison, (IrId)old->number, op, IR_MOVED);
    }
    map_deinit(&by_key[0]);
    map_deinit(&by_key[1]);
}

void ir_align(IrComparison *comparison) {
    add_context_hashes(&comparison->before);
    add_context_hashes(&comparison->after);
    if (comparison->before.op && comparison->after.op) {
        /* These were chosen to be compared, however little they have in common. */
        pair(comparison, comparison->before.op, comparison->after.op, IR_SAME);
    }
    align_regions(comparison, 0, 0, !comparison->before.op);
    find_moves(comparison);
}
