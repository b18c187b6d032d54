#include "analysis/loops/verdict_notes.h"

#include "analysis/loops/loops.h"
#include "base/hash.h"

#define UNTOLD "the compiler does not say which of these is about this copy of the loop:"

void verdict_writer_deinit(VerdictWriter *writer) {
    array_deinit(&writer->fitting);
    map_deinit(&writer->written);
    map_deinit(&writer->used);
}

static void mark_used(VerdictWriter *writer, uint32_t verdict) {
    writer->failed |= !map_insert(&writer->used, verdict, NULL);
}

static uint64_t wording_of(const VerdictWriter *writer, uint32_t remark) {
    return remark_wording_key(str_of(writer->remarks[remark].note.text));
}

/* The first remark after a verdict and its details. */
static uint32_t end_of_details(const VerdictWriter *writer, uint32_t verdict) {
    uint32_t end = verdict + 1;
    while (end < writer->remark_end && writer->remarks[end].facts.claim == CLAIM_DETAIL) end++;
    return end;
}

/* ---- Notes ---- */

void write_note(VerdictWriter *writer, Note note, uint32_t line, uint32_t loop) {
    note.line = line;
    note.loop = loop;
    if (loop != STRATA_NONE) details_of(writer->loops, loop)->has_remark = true;
    if (!note.text) return;
    uint64_t place = line == STRATA_NONE ? note.position : (uint64_t)1 << 32 | line;
    uint64_t key = hash_combine(remark_wording_key(str_of(note.text)), place);
    bool is_new = false;
    writer->failed |= !map_insert(&writer->written, key, &is_new) ||
                      (is_new && !array_push(&writer->loops->listing->notes, note));
}

static void write_at_loop(VerdictWriter *writer, Note note, uint32_t loop) {
    write_note(writer, note, writer->loops->listing->loops.items[loop].header, loop);
}

void write_loose_verdict(VerdictWriter *writer, uint32_t verdict, uint32_t line) {
    mark_used(writer, verdict);
    for (uint32_t i = verdict, end = end_of_details(writer, verdict); i < end; i++)
        write_note(writer, writer->remarks[i].note, line, STRATA_NONE);
}

void list_possible_verdicts(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop) {
    for (size_t i = 0; i < verdicts->count; i++) {
        Note note = writer->remarks[verdicts->items[i]].note;
        if (!note.text) continue;
        write_at_loop(writer, (Note){STRATA_NOTE_PLAIN, UNTOLD, .position = note.position}, loop);
        note.kind = STRATA_NOTE_ANALYSIS;
        write_at_loop(writer, note, loop);
        mark_used(writer, verdicts->items[i]);
    }
}

/* Whether each of some verdicts has a detail with the same words as `detail`. */
static bool all_have_detail(const VerdictWriter *writer, const VerdictList *verdicts,
                            uint32_t detail) {
    uint64_t wording = wording_of(writer, detail);
    for (size_t i = 0; i < verdicts->count; i++) {
        uint32_t at = verdicts->items[i] + 1, end = end_of_details(writer, verdicts->items[i]);
        while (at < end && wording_of(writer, at) != wording) at++;
        if (at == end) return false;
    }
    return true;
}

/* gcc may vectorise a remainder too. If that is still a loop, it gets that remark. */
static void write_at_remainder(VerdictWriter *writer, uint32_t remark, uint32_t body) {
    const FunctionLoops *loops = writer->loops;
    const Loop *all = loops->listing->loops.items;
    if (remark == writer->remark_end ||
        writer->remarks[remark].facts.claim != CLAIM_REMAINDER_VECTORIZED)
        return;
    for (uint32_t at = first_loop_of_scope(loops, details_of(loops, body)->scope);
         at != STRATA_NONE; at = details_of(loops, at)->next_of_scope)
        if (all[at].remainder_of == body && loop_is_vector(&all[at]))
            write_at_loop(writer, writer->remarks[remark].note, at);
}

/* Writes what some verdicts that say the same agree on. Any of them may be the loop's, so a detail
 * that one lacks is left out. */
static void write_agreed(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop) {
    uint32_t first = verdicts->items[0], end = end_of_details(writer, first);
    for (size_t i = 0; i < verdicts->count; i++) mark_used(writer, verdicts->items[i]);
    for (uint32_t i = first; i < end; i++)
        if (i == first || all_have_detail(writer, verdicts, i))
            write_at_loop(writer, writer->remarks[i].note, loop);
    write_at_remainder(writer, end, loop);
}

/* Writes the reasons that arose in a loop's own code: the first as its verdict. */
static void write_reasons(VerdictWriter *writer, const VerdictList *reasons, uint32_t loop) {
    LoopDetails *details = details_of(writer->loops, loop);
    for (size_t i = 0; i < reasons->count; i++) {
        Note note = writer->remarks[reasons->items[i]].note;
        if (details->has_verdict) note.kind = STRATA_NOTE_ANALYSIS;
        write_at_loop(writer, note, loop);
        details->has_verdict = true;
    }
}

/* ---- Choosing among verdicts ---- */

bool verdicts_say_the_same(const VerdictWriter *writer, const VerdictList *verdicts) {
    for (size_t i = 1; i < verdicts->count; i++)
        if (wording_of(writer, verdicts->items[0]) != wording_of(writer, verdicts->items[i]))
            return false;
    return true;
}

/* LLVM states how many elements a pass takes, and gcc how wide its vectors are. */
static bool states_width(const VerdictFacts *facts, uint32_t elements, uint32_t vector_bits) {
    if (facts->elements) return facts->elements == elements;
    return facts->vector_bits && facts->vector_bits == vector_bits;
}

/* Those that state the loop's width, or else all: it may have been unrolled since. */
static void find_fitting(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop) {
    bool needs_elements = writer->remarks[verdicts->items[0]].facts.claim == CLAIM_VECTORIZED &&
                          !verdicts_say_the_same(writer, verdicts);
    uint32_t elements = needs_elements ? count_loop_elements(writer->loops, loop) : 0;
    uint32_t vector_bits = details_of(writer->loops, loop)->vector_bits;
    bool is_innermost = writer->loops->listing->loops.items[loop].innermost;
    writer->fitting.count = 0;
    for (int takes_all = 0; takes_all <= 1 && !writer->fitting.count; takes_all++) {
        for (size_t i = 0; i < verdicts->count; i++) {
            const VerdictFacts *facts = &writer->remarks[verdicts->items[i]].facts;
            if (is_innermost && facts->claim == CLAIM_NEST_NOT_VECTORIZED) continue;
            if (takes_all || states_width(facts, elements, vector_bits))
                writer->failed |= !array_push(&writer->fitting, verdicts->items[i]);
        }
    }
}

/* What may be another function's refusal is not believed against the code, nor against a reason of
 * the loop's own. */
void give_verdict(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop) {
    const VerdictFacts *facts = &writer->remarks[verdicts->items[0]].facts;
    if (facts->may_be_foreign && facts->claim != CLAIM_VECTORIZED &&
        loop_is_vector(&writer->loops->listing->loops.items[loop]))
        return;
    if (facts->is_reason) {
        write_reasons(writer, verdicts, loop);
        return;
    }
    if (details_of(writer->loops, loop)->has_verdict) return;
    find_fitting(writer, verdicts, loop);
    const VerdictList *fitting = &writer->fitting;
    if (!verdicts_say_the_same(writer, fitting)) list_possible_verdicts(writer, fitting, loop);
    else if (fitting->count) write_agreed(writer, fitting, loop);
}
