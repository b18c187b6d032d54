/* Puts the blocks that a loop pass dumped into the last state of their function.
 *
 * A pass may have renumbered the whole function, so the fragment's blocks are recognised by what is
 * in them, and by being next to others that have been. */
#include "ir/passes/fragment.h"

#include "base/sequence.h"

/* The least score at which two blocks may be paired. Blocks whose operations all have the same
 * hashes score 1000. */
#define LEAST_SIMILARITY 300
/* Outweighs any similarity. */
#define SAME_TEXT_BONUS 2000
#define NEARNESS_BONUS 500
#define CANDIDATES_FOR_A_BLOCK 4
/* The limit on the number of the fragment's blocks times that of the function's lines. */
#define MOST_WORK ((uint64_t)1 << 28)

typedef struct {
    const IrProgram *program;
    IrId op, region;
    IrRange ops;
    uint64_t *hashes; /* for each of those; 0 if it is not an instruction */
    Map partners;     /* of its blocks */
} SpliceSide;

typedef struct {
    IrId old, new;
    uint32_t score, distance;
} BlockPairing;

typedef struct {
    SpliceSide before, after;
    uint32_t step;
    ARRAY(BlockPairing) candidates;
    Map near;         /* old blocks that are next to one that has a partner */
    Map names;        /* an old value or block, to the fragment's mark of it */
    StrMap mentioned; /* each name in the fragment, to whether it has a definition, new or old */
    uint64_t first_number; /* of the fragment's own names; lower ones are as they were */
    bool failed;
} Splicer;

/* The entry for a key, or `spare` when memory runs out, so that ENTRY can always be assigned to. */
static MapValue *entry_in(Splicer *splicer, Map *map, uint64_t key, MapValue *spare) {
    MapValue *entry = map_insert(map, key, NULL);
    splicer->failed |= !entry;
    return entry ? entry : spare;
}

#define ENTRY(splicer, map, key) entry_in(splicer, map, key, &(MapValue){0})->number

static IrId partner_of(const SpliceSide *side, IrId block) {
    const MapValue *entry = map_find(&side->partners, block);
    return entry ? (IrId)entry->number : 0;
}

static uint64_t hash_of(const SpliceSide *side, IrId op) {
    return side->hashes[op - side->ops.first];
}

static bool side_init(SpliceSide *side, IrPart part, Error *error) {
    *side = (SpliceSide){part.program, part.op, ir_op(part.program, part.op)->first_region,
                         .ops = ir_ops_within(part.program, part.op)};
    if (!(side->hashes = calloc(side->ops.count, sizeof(uint64_t)))) return FAIL_NO_MEMORY(error);
    IrHasher hasher = {.program = part.program, .mode = IR_REFERENCES_BY_NAME};
    for (uint32_t i = 1; i < side->ops.count; i++)
        if (ir_op(part.program, part.op + i)->kind == IR_OPERATION)
            side->hashes[i] = ir_hash_op(&hasher, part.op + i);
    return ir_hasher_deinit(&hasher, error);
}

/* From its label to its last instruction. */
static Str text_of_block(const IrProgram *program, IrId block) {
    uint32_t start = 0, end = 0;
    IR_EACH_OP (id, program, block) {
        const IrOp *op = ir_op(program, id);
        if (op->kind > IR_LABEL) continue;
        if (!end) start = op->start;
        end = op->end;
    }
    return ir_text(program, start, end);
}

static uint64_t number_in(Str name) {
    uint64_t number;
    str_consume(&name, "%");
    return str_to_decimal(name, &number) ? number : UINT64_MAX;
}

static Str name_of_block(const SpliceSide *side, IrId block) {
    return ir_span(side->program, ir_block(side->program, block)->name);
}

/* Scores how likely the block `old` is to have become `new`. `counts` says how often each hash
 * occurs among the `size` instructions of `new`. */
static BlockPairing rate(const Splicer *splicer, IrId old, IrId new, Map *counts, uint32_t size) {
    const SpliceSide *before = &splicer->before, *after = &splicer->after;
    uint32_t common = 0;
    IR_EACH_OP (op, before->program, old) {
        if (!hash_of(before, op)) continue;
        size++;
        /* The high half counts how many of that hash the block `old` has used up. */
        MapValue *entry = map_find(counts, hash_of(before, op));
        if (!entry || entry->number >> 32 == (uint32_t)entry->number) continue;
        entry->number += (uint64_t)1 << 32;
        common++;
    }
    IR_EACH_OP (op, before->program, old) {
        MapValue *entry = common ? map_find(counts, hash_of(before, op)) : NULL;
        if (entry) entry->number = (uint32_t)entry->number;
    }
    Str old_name = name_of_block(before, old), new_name = name_of_block(after, new);
    uint64_t a = number_in(old_name), b = number_in(new_name);
    BlockPairing candidate = {old, new, (uint32_t)(2000ULL * common / MAX(size, 1)),
                              (uint32_t)MIN(MAX(a, b) - MIN(a, b), UINT32_MAX)};
    /* A pass keeps a block's name unless it is a number, and only the entry block has no name. In
     * both cases the names must be equal. */
    if (b == UINT64_MAX || old_name.size == 0)
        candidate.score = str_equal(old_name, new_name) ? candidate.score + SAME_TEXT_BONUS : 0;
    else if (str_equal(text_of_block(before->program, old), text_of_block(after->program, new)))
        candidate.score += SAME_TEXT_BONUS;
    /* Two loops may look alike, so nearer numbers score higher: a pass seldom moves a block's
     * number far. */
    if (candidate.score >= LEAST_SIMILARITY)
        candidate.score +=
            MIN(common, 100) + NEARNESS_BONUS * 8 / (MIN(candidate.distance, 1000) + 8);
    return candidate;
}

static int compare_candidates(const void *first, const void *second) {
    const BlockPairing *a = first, *b = second;
    if (a->score != b->score) return COMPARE(b->score, a->score);
    return a->distance != b->distance ? COMPARE(a->distance, b->distance) : COMPARE(a->old, b->old);
}

static void find_candidates(Splicer *splicer, IrId new) {
    Map counts = {0};
    uint32_t size = 0;
    IR_EACH_OP (op, splicer->after.program, new) {
        if (!hash_of(&splicer->after, op)) continue;
        ENTRY(splicer, &counts, hash_of(&splicer->after, op))++;
        size++;
    }
    BlockPairing best[CANDIDATES_FOR_A_BLOCK + 1];
    size_t count = 0;
    IR_EACH_BLOCK (old, splicer->before.program, splicer->before.region) {
        best[count] = rate(splicer, old, new, &counts, size);
        if (best[count].score < LEAST_SIMILARITY) continue;
        qsort(best, count + 1, sizeof *best, compare_candidates);
        count = MIN(count + 1, CANDIDATES_FOR_A_BLOCK);
    }
    for (size_t i = 0; i < count; i++)
        splicer->failed |= !array_push(&splicer->candidates, best[i]);
    map_deinit(&counts);
}

static uint64_t name_key(const IrMark *mark) {
    return (uint64_t)mark->target << 1 | ir_mentions_block(mark);
}

static Str bare(Str name) {
    str_consume(&name, "%");
    return name;
}

static bool is_outside(const IrProgram *program, const IrMark *mark) {
    return ir_mentions_block(mark) ? !mark->target
                                   : ir_value(program, mark->target)->kind == IR_UNDEFINED;
}

/* Whether an old value or block is sure to have kept its name through a pass that changed only the
 * fragment. */
static bool is_stable(const Splicer *splicer, const IrMark *old) {
    const IrProgram *program = splicer->before.program;
    uint64_t number = number_in(ir_mark_text(program, old));
    return number == UINT64_MAX || number < splicer->first_number ||
           (ir_mentions_value(old) && ir_value(program, old->target)->kind == IR_ARGUMENT);
}

/* Records that the value or block at the mark `old` now has the name at the fragment's mark
 * `new`. */
static void adopt_name(Splicer *splicer, const IrMark *old, const IrMark *new) {
    MapValue *is_taken =
        str_map_find(&splicer->mentioned, bare(ir_mark_text(splicer->after.program, new)));
    if (!is_taken || !old->target || map_find(&splicer->names, name_key(old))) return;
    if (is_outside(splicer->after.program, new)) {
        if (is_taken->number || is_stable(splicer, old)) return;
        is_taken->number = true;
    }
    ENTRY(splicer, &splicer->names, name_key(old)) =
        (uint64_t)(new - splicer->after.program->marks.items);
}

static void adopt_names(Splicer *splicer, IrId old, IrId new) {
    const IrOp *a = ir_op(splicer->before.program, old), *b = ir_op(splicer->after.program, new);
    for (uint32_t i = a->first_mark, j = b->first_mark; i < a->end_mark && j < b->end_mark;
         i++, j++) {
        const IrMark *first = ir_mark(splicer->before.program, i),
                     *second = ir_mark(splicer->after.program, j);
        if (first->kind != second->kind || first->kind == IR_MARK_COMMENT) return;
        if (first->kind == IR_MARK_DEFINE || first->offset < a->body ||
            (first->kind <= IR_MARK_LABEL && is_outside(splicer->after.program, second)))
            adopt_name(splicer, first, second);
    }
}

/* A block's operations are neighbours in their array. */
static Sequence hashes_of_block(const SpliceSide *side, IrId id) {
    const IrBlock *block = ir_block(side->program, id);
    if (!block->first_op) return (Sequence){0};
    return (Sequence){&side->hashes[block->first_op - side->ops.first],
                      block->last_op - block->first_op + 1};
}

static void accept(Splicer *splicer, const BlockPairing *candidate) {
    SpliceSide *before = &splicer->before, *after = &splicer->after;
    ENTRY(splicer, &before->partners, candidate->old) = candidate->new;
    ENTRY(splicer, &after->partners, candidate->new) = candidate->old;
    const IrBlock *old = ir_block(before->program, candidate->old),
                  *new = ir_block(after->program, candidate->new);
    /* A label's comment names the block's predecessors. */
    for (uint32_t i = ir_op(before->program, old->first_op)->first_mark;
         i < ir_op(before->program, old->last_op)->end_mark; i++)
        if (ir_mentions_block(ir_mark(before->program, i)))
            ENTRY(splicer, &splicer->near, ir_mark(before->program, i)->target) = true;

    adopt_names(splicer, old->label, new->label);
    Sequence olds = hashes_of_block(before, candidate->old);
    uint32_t *partners = calloc(olds.count + 1, sizeof *partners);
    bool matched =
        partners && sequence_match(olds, hashes_of_block(after, candidate->new), partners);
    splicer->failed |= !matched;
    for (uint32_t i = 0; matched && i < olds.count; i++)
        if (olds.keys[i] && partners[i] != SEQUENCE_UNMATCHED)
            adopt_names(splicer, old->first_op + i, new->first_op + partners[i]);
    free(partners);
}

static const BlockPairing *best_candidate(const Splicer *splicer) {
    for (size_t i = 0; i < splicer->candidates.count; i++) {
        const BlockPairing *candidate = &splicer->candidates.items[i];
        if (!partner_of(&splicer->before, candidate->old) &&
            !partner_of(&splicer->after, candidate->new) &&
            (!splicer->before.partners.count || candidate->score > SAME_TEXT_BONUS ||
             map_find(&splicer->near, candidate->old)))
            return candidate;
    }
    return NULL;
}

static void find_mentioned_names(Splicer *splicer) {
    const IrProgram *program = splicer->after.program;
    const IrOp *fragment = ir_op(program, splicer->after.op);
    for (uint32_t i = fragment->first_mark; i < fragment->end_mark; i++) {
        const IrMark *mark = ir_mark(program, i);
        if (mark->kind > IR_MARK_LABEL) continue;
        Str name = bare(ir_mark_text(program, mark));
        MapValue *is_taken = str_map_insert(&splicer->mentioned, name, NULL);
        splicer->failed |= !is_taken;
        if (!is_taken || is_outside(program, mark)) continue;
        is_taken->number = true;
        splicer->first_number = MIN(splicer->first_number, number_in(name));
    }
}

/* An IrRenamer for the blocks that stay. */
static bool rename_old(void *context, const IrMark *mark, Buffer *out) {
    const Splicer *splicer = context;
    Str name = ir_mark_text(splicer->before.program, mark);
    const MapValue *adopted = map_find(&splicer->names, name_key(mark));
    if (adopted) {
        const IrProgram *after = splicer->after.program;
        if (name.data[0] == '%') buffer_char(out, '%');
        buffer_str(out, bare(ir_mark_text(after, ir_mark(after, (uint32_t)adopted->number))));
        return true;
    }
    if (!str_map_find(&splicer->mentioned, bare(name)) || is_stable(splicer, mark)) return false;
    buffer_printf(out, "%.*s.before%u", STR_ARG(name), splicer->step);
    return true;
}

static void print_block(IrPrinter *printer, IrId block) {
    IR_EACH_OP (op, printer->program, block)
        if (ir_op(printer->program, op)->kind <= IR_LABEL) ir_print_op(printer, op, 1);
}

/* Prints a block of the fragment, and records which old operation each line is a copy of. Only the
 * label counts as a copy, and only if the block has a partner. */
static void print_new_block(const Splicer *splicer, IrPrinter *printer, IrId block) {
    size_t line = printer->layout->lines.count;
    print_block(printer, block);
    for (; line < printer->layout->lines.count; line++) {
        IrId *op = &printer->layout->lines.items[line];
        bool is_label = ir_op(printer->program, *op)->kind == IR_LABEL;
        *op = is_label
                  ? ir_block(splicer->before.program, partner_of(&splicer->after, block))->label
                  : 0;
    }
}

/* Prints the fragment's blocks from `block` on, as far as one that takes an old one's place. */
static void print_new_blocks(const Splicer *splicer, IrPrinter *printer, IrId block) {
    for (; block && !partner_of(&splicer->after, block);
         block = ir_block(printer->program, block)->next)
        print_new_block(splicer, printer, block);
}

static void print_spliced(Splicer *splicer, IrSink *sink, IrLayout *layout) {
    const SpliceSide *before = &splicer->before, *after = &splicer->after;
    IrPrinter old = {.program = before->program,
                     .sink = sink,
                     .rename = rename_old,
                     .rename_context = splicer,
                     .layout = layout};
    IrPrinter new = {.program = after->program, .sink = sink, .layout = layout};
    IrRange ops =
        ir_part_ops((IrPart){before->program, before->op}, (IrCompareOptions){.are_dumps = true});
    for (IrId op = ops.first; op <= before->op; op++) ir_print_piece(&old, op, 0, 0);

    IrId leading = ir_region(after->program, after->region)->first_block;
    IR_EACH_BLOCK (block, before->program, before->region) {
        IrId partner = partner_of(before, block);
        if (!partner) {
            print_block(&old, block);
            continue;
        }
        if (ir_block(before->program, block)->index) {
            print_new_blocks(splicer, &new, leading);
            leading = 0;
        }
        print_new_block(splicer, &new, partner);
        print_new_blocks(splicer, &new, ir_block(after->program, partner)->next);
    }
    print_new_blocks(splicer, &new, leading);
    ir_print_piece(&old, before->op, before->region, 0);
}

static bool has_nothing_new(IrPart function, IrPart fragment) {
    const IrOp *op = ir_op(function.program, function.op);
    Str text = ir_text(function.program, op->start, op->end);
    IR_EACH_BLOCK (block, fragment.program, ir_op(fragment.program, fragment.op)->first_region)
        if (str_find(text, text_of_block(fragment.program, block)) == STR_NONE) return false;
    return true;
}

bool ir_splice_is_too_large(IrPart function, IrPart fragment) {
    return ir_ops_within(function.program, function.op).count * fragment.program->blocks.count >
           MOST_WORK;
}

void ir_splice_deinit(IrSplice *splice) {
    buffer_deinit(&splice->text);
    ir_layout_deinit(&splice->layout);
}

bool ir_splice_init(IrSplice *splice, IrPart function, IrPart fragment, uint32_t step,
                    Error *error) {
    *splice = (IrSplice){0};
    if (has_nothing_new(function, fragment)) return true;
    Splicer splicer = {.step = step, .first_number = UINT64_MAX};
    bool is_ready =
        side_init(&splicer.before, function, error) && side_init(&splicer.after, fragment, error);
    if (is_ready) {
        find_mentioned_names(&splicer);
        IR_EACH_BLOCK (block, fragment.program, splicer.after.region)
            find_candidates(&splicer, block);
        array_sort(&splicer.candidates, compare_candidates);
        for (const BlockPairing *best; !splicer.failed && (best = best_candidate(&splicer));)
            accept(&splicer, best);
        IrSink sink = {0};
        print_spliced(&splicer, &sink, &splice->layout);
        splice->text = sink.text;
    }
    free(splicer.before.hashes);
    free(splicer.after.hashes);
    map_deinit(&splicer.before.partners);
    map_deinit(&splicer.after.partners);
    array_deinit(&splicer.candidates);
    map_deinit(&splicer.near);
    map_deinit(&splicer.names);
    str_map_deinit(&splicer.mentioned);
    return is_ready && (!(splicer.failed || splice->text.failed || splice->layout.failed) ||
                        FAIL_NO_MEMORY(error));
}
