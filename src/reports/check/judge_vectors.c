/* Judges the rules about vectors. For a function, `vectorized` and `vector-width` go by its packed
 * arithmetic, wherever that is. For a loop they go by its kind, as `loops-vectorized` does. */
#include "base/text/wording.h"
#include "names/names.h"
#include "reports/check/judged.h"

static bool is_packed(Judge *judge, uint32_t index) {
    return line_at(judge, index)->simd == STRATA_SIMD_PACKED;
}

static bool is_in_innermost_loop(Judge *judge, uint32_t index) {
    const Listing *listing = judge->part.listing;
    const Loop *loop = strata_listing_loop(listing, listing_loop_at(listing, index));
    return loop && loop->innermost && is_instruction(judge, index);
}

static bool is_scalar(Judge *judge, uint32_t index) {
    return line_at(judge, index)->simd == STRATA_SIMD_SCALAR;
}

static bool is_scalar_in_loop(Judge *judge, uint32_t index) {
    return is_scalar(judge, index) && is_in_innermost_loop(judge, index);
}

static void add_disagreement(Judge *judge, const char *code) {
    if (!has_vectorizer_remark(judge, STRATA_NOTE_PASSED)) return;
    verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                "the remark and the code disagree: the compiler reports it as vectorized, but %s",
                code);
}

/* ---- Loops ---- */

/* Whether a loop is in the function that is judged, or in a copy of it that was inlined. */
static bool is_own_loop(const Judge *judge, const Loop *loop) {
    if (loop->header < judge->part.first_line || loop->header >= judge->part.end_line) return false;
    if (!judge->only_marked) return true;
    Str name = name_original(str_of(judge->function->linkage_name));
    const Listing *listing = judge->part.listing;
    for (const Position *at = strata_listing_position(listing, loop->statement); at;
         at = strata_listing_position(listing, at->caller))
        if (str_equal(name_original(str_of(at->function)), name)) return true;
    return false;
}

/* The innermost source loops of the code that is judged. */
typedef struct {
    SourceLoops all;
    SourceLoopList scalar;
    uint32_t vector_count;
} InnermostLoops;

static void innermost_loops_init(InnermostLoops *loops, Judge *judge) {
    const Listing *listing = judge->part.listing;
    *loops = (InnermostLoops){0};
    bool has_memory = source_loops_init(&loops->all, listing);
    for (size_t i = 0; has_memory && i < loops->all.all.count; i++) {
        const SourceLoop *loop = &loops->all.all.items[i];
        const Loop *main = &listing->loops.items[loop->main];
        if (!loop->is_innermost || !is_own_loop(judge, main) ||
            (judge->loop_count && !is_judged(judge, main->header)))
            continue;
        if (loop->has_vector_body) loops->vector_count++;
        else has_memory = array_push(&loops->scalar, loop);
    }
    judge->list->arena.failed |= !has_memory;
}

static void innermost_loops_deinit(InnermostLoops *loops) {
    source_loops_deinit(&loops->all);
    array_deinit(&loops->scalar);
}

static void add_scalar_loop(const Judge *judge, const SourceLoop *loop) {
    Judge inner = *judge;
    inner.loops = loop->loops;
    inner.loop_count = loop->loop_count;
    const Listing *listing = judge->part.listing;
    const Loop *main = &listing->loops.items[loop->main];
    uint32_t count = main->summary ? main->summary->instructions : 0;
    verdict_add(judge->list, STRATA_EVIDENCE_NOTE,
                judge->is_borrowed ? NULL : strata_listing_position(listing, loop->statement),
                "a scalar loop of %u instruction%s", count, plural(count));
    add_vectorizer_remarks(&inner);
    add_disagreement(&inner, "it works on one element at a time");
}

void judge_loops_vectorized(Judge *judge) {
    InnermostLoops loops;
    innermost_loops_init(&loops, judge);
    size_t scalar = loops.scalar.count, total = scalar + loops.vector_count;
    for (size_t i = 0; i < MIN(scalar, MAX_OFFENDING_LINES); i++)
        add_scalar_loop(judge, loops.scalar.items[i]);
    if (scalar > MAX_OFFENDING_LINES)
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL, "and %zu more",
                    scalar - MAX_OFFENDING_LINES);
    innermost_loops_deinit(&loops);
    if (total) {
        verdict_conclude(judge->list, scalar == 0,
                         "has vector code for %zu of %zu innermost loop%s%s", total - scalar, total,
                         plural(total), judge->where);
        return;
    }
    /* A wildcard takes in helpers that never had a loop. A function that is named has lost one. */
    bool passed = name_pattern_has_wildcard(judge->rule->name);
    if (!passed && count_lines(judge, is_packed))
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "it has packed arithmetic, for which the rule is `vectorized`");
    verdict_conclude(judge->list, passed, "has no loop%s", judge->where);
}

/* The widest vectors that one of the judged loops works on, or 0 if all are scalar. */
static uint32_t loop_vector_bits(const Judge *judge, bool *is_scalable) {
    const Listing *listing = judge->part.listing;
    uint32_t widest = 0;
    for (uint32_t i = 0; i < judge->loop_count; i++) {
        const Loop *loop = &listing->loops.items[judge->loops[i]];
        uint32_t bits = 0;
        if (loop_is_vector(loop)) loop_kind_of_blocks(listing, judge->loops[i], NULL, &bits);
        widest = MAX(widest, bits);
        *is_scalable |= bits && loop->summary && loop->summary->scalable;
    }
    return widest;
}

static void fail_as_scalar_loop(Judge *judge) {
    InnermostLoops inner;
    innermost_loops_init(&inner, judge);
    if (inner.vector_count) {
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "a loop inside it has vector code; the rule for those is `loops-vectorized`");
    } else {
        if (!add_offenders(judge, is_scalar, NULL)) add_offenders(judge, is_instruction, NULL);
        add_vectorizer_remarks(judge);
        add_disagreement(judge, "it works on one element at a time");
    }
    innermost_loops_deinit(&inner);
    uint32_t packed = count_lines(judge, is_packed);
    if (packed)
        verdict_conclude(judge->list, false, "counts as scalar%s, despite %u packed instruction%s",
                         judge->where, packed, plural(packed));
    else verdict_conclude(judge->list, false, "has only scalar code%s", judge->where);
}

static void judge_loop_kind(Judge *judge) {
    bool is_scalable = false;
    uint32_t bits = loop_vector_bits(judge, &is_scalable);
    if (bits == 0) {
        fail_as_scalar_loop(judge);
        return;
    }
    bool passed = judge->rule->kind == RULE_VECTORIZED || bits >= judge->rule->number;
    if (!passed) add_vectorizer_remarks(judge);
    verdict_conclude(judge->list, passed, "works on %s%u bits at a time%s",
                     is_scalable ? "scalable vectors, which may have only " : "", bits,
                     judge->where);
}

/* ---- Functions ---- */

static void fail_as_scalar(Judge *judge) {
    InnermostLoops loops;
    innermost_loops_init(&loops, judge);
    bool has_loop = add_offenders(judge, is_scalar_in_loop, NULL) ||
                    add_offenders(judge, is_in_innermost_loop, NULL);
    if (!has_loop) add_offenders(judge, is_scalar, NULL);
    add_vectorizer_remarks(judge);
    if (loops.vector_count)
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "a loop moves or shuffles whole vectors, which `loops-vectorized` and "
                    "`FILE:LINE: vectorized` accept");
    else add_disagreement(judge, "all of its arithmetic is scalar");
    innermost_loops_deinit(&loops);
    verdict_conclude(judge->list, false, "has no packed arithmetic%s%s",
                     has_loop ? "" : " and no loop", judge->where);
}

/* One packed instruction passes the rule, though the loop beside it may be scalar. */
static void warn_of_scalar_loops(Judge *judge) {
    InnermostLoops loops;
    innermost_loops_init(&loops, judge);
    if (loops.scalar.count && !loops.vector_count)
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE,
                    strata_listing_position(judge->part.listing, loops.scalar.items[0]->statement),
                    "no innermost loop has vector code; the rule for that is `loops-vectorized`");
    innermost_loops_deinit(&loops);
}

void judge_vectorized(Judge *judge) {
    if (judge->loop_count) {
        judge_loop_kind(judge);
        return;
    }
    uint32_t count = count_lines(judge, is_packed);
    if (count == 0) {
        fail_as_scalar(judge);
        return;
    }
    if (has_vectorizer_remark(judge, STRATA_NOTE_MISSED) &&
        !has_vectorizer_remark(judge, STRATA_NOTE_PASSED)) {
        add_vectorizer_remarks(judge);
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "the remark and the code disagree: there is packed arithmetic, but the "
                    "compiler reports no loop as vectorized");
    }
    warn_of_scalar_loops(judge);
    verdict_conclude(judge->list, true, "has %u packed instruction%s%s", count, plural(count),
                     judge->where);
}

/* Only arithmetic counts: scalar code too may load and store with wide registers. */
void judge_vector_width(Judge *judge) {
    if (judge->loop_count) {
        judge_loop_kind(judge);
        return;
    }
    unsigned widest = 0;
    bool is_scalable = false;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++) {
        if (!is_judged(judge, i) || !is_packed(judge, i)) continue;
        widest = MAX(widest, line_at(judge, i)->vector_bits);
        is_scalable |= (line_at(judge, i)->traits & TRAIT_SCALABLE) != 0;
    }
    if (widest == 0) {
        fail_as_scalar(judge);
        return;
    }
    bool passed = widest >= judge->rule->number;
    if (!passed) {
        add_offenders(judge, is_packed, NULL);
        add_vectorizer_remarks(judge);
    }
    verdict_conclude(judge->list, passed, "computes on %s%u bits at a time%s",
                     is_scalable ? "scalable vectors, which may have only " : "", widest,
                     judge->where);
}
