/* The causes that lie in which memory a loop touches: aliasing and strides. */
#include "reports/why/evidence.h"

#include <inttypes.h>

/* Whether it is a variable or a member that is read or written anew in each iteration. */
static bool is_fixed(const LoopEvidence *evidence, const IterationAccess *access) {
    return !access->is_on_stack && access_variation(evidence, access) == VARIES_NEVER;
}

/* Compilers keep such a thing in a register unless some other access may be to it. */
static bool explain_fixed_accesses(LoopEvidence *evidence) {
    NameSet read = {.are_accesses = true}, written = read;
    const IterationAccess *store = NULL;
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));) {
        if (!is_fixed(evidence, access)) continue;
        if (access_stores(access)) store = access;
        name_set_add(access_stores(access) ? &written : &read, access_text(evidence, access));
    }
    if (evidence->iteration.has_branches || evidence->traits->causes & CAUSE_BIT(CALL))
        return false;
    if (written.count)
        evidence_say(evidence,
                     "It stores %s in every iteration, since its other accesses may be to the same "
                     "memory.",
                     name_set_text(&written, "and", "", evidence->arena));
    else if (store)
        evidence_say(evidence, "It stores to the same place%s in every iteration.",
                     evidence_place(evidence, store->line));
    else if (read.count && evidence->traits->stores)
        evidence_say(
            evidence,
            "As far as the compiler knows, a store through %s may change %s, which it must then "
            "reload in every iteration.",
            evidence->traits->written ? evidence->traits->written : "a pointer",
            name_set_text(&read, "or", "", evidence->arena));
    return evidence->text.size > 0;
}

static bool has_only_counted_addresses(const LoopEvidence *evidence) {
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));)
        if (access_variation(evidence, access) > VARIES_BY_STEP) return false;
    return evidence->iteration.is_followed;
}

void explain_aliasing(LoopEvidence *evidence) {
    bool has_fixed = explain_fixed_accesses(evidence);
    if (!evidence->messages.stated[STRATA_CAUSE_ALIASING] ||
        (has_fixed && !evidence->messages.is_cautious))
        return;
    NameSet written = {0}, others = {0};
    bool is_indirect = false;
    if (evidence->messages.lost_track_of_index && has_only_counted_addresses(evidence)) return;
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));)
        if (access_stores(access) && !written.count)
            name_set_add(&written, access_array(evidence, access));
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));) {
        if (access->is_on_stack) continue;
        is_indirect |= access_variation(evidence, access) == VARIES_WITH_DATA;
        if (!str_equal(access_array(evidence, access), written.items[0]) &&
            !(has_fixed && is_fixed(evidence, access)))
            name_set_add(&others, access_array(evidence, access));
    }
    if (evidence->traits->causes & CAUSE_BIT(DEPENDENCE)) return;
    evidence_say(evidence, "%s%s may overlap %s.",
                 name_set_text(&written, "", "An array that it writes", evidence->arena),
                 written.count ? ", which it writes," : "",
                 name_set_text(&others, "or", "other memory that it uses", evidence->arena));
    if (is_indirect)
        evidence_say(evidence,
                     "Some addresses come from data, so no test can rule that out first.");
    else if (evidence->messages.is_cautious)
        evidence_say(evidence, "At -O2, gcc won't add a test for that.");
}

/* Whether the accesses that move with this one leave most of each stride untouched. */
static bool leaves_gaps(const LoopEvidence *evidence, const IterationAccess *access,
                        uint64_t stride) {
    uint64_t touched = 0;
    for (const IterationAccess *other = NULL; (other = evidence_next_access(evidence, other));)
        if (sums_have_same_terms(&access->address, &other->address) &&
            access_stores(other) == access_stores(access))
            touched += other->size ? other->size : stride;
    return touched < stride;
}

static void explain_scattered_access(LoopEvidence *evidence) {
    uint32_t elements;
    evidence->arena->failed |=
        !loop_find_elements(evidence->listing, evidence->loop, evidence->scopes, &elements);
    uint64_t unrolling = MAX(elements, 1);
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));) {
        int64_t step;
        Variation variation = iteration_variation(&evidence->iteration, &access->address, &step);
        uint64_t stride = step < 0 ? -(uint64_t)step : (uint64_t)step;
        const char *name = evidence_quote(evidence, access_array(evidence, access), "an array");
        if (variation == VARIES_WITH_DATA)
            evidence_say(evidence,
                         "The data picks which element of %s it uses, so vectors need a %s.", name,
                         access_stores(access) ? "scatter" : "gather");
        else if (variation == VARIES_WITH_COUNT)
            evidence_say(
                evidence,
                "It does not step through %s by a constant, so a vector's elements may not "
                "be next to each other.",
                name);
        else if (stride && leaves_gaps(evidence, access, stride))
            evidence_say(evidence,
                         "It steps through %s %" PRIu64 " bytes at a time, so a vector's elements "
                         "are not next to each other.",
                         name, stride / unrolling);
        if (evidence->text.size) return;
    }
}

/* Whether some address counts from a pointer that the loop loads anew in each iteration. */
static bool reloads_a_base(const LoopEvidence *evidence) {
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));)
        for (uint32_t i = 0; i < access->address.count; i++)
            if (evidence->iteration.nodes.items[access->address.terms[i].node].kind == NODE_LOAD)
                return true;
    return false;
}

/* Whether a part of an address grows by the same amount in each iteration, and that is in a
 * register.
 */
static bool has_variable_step(const Iteration *iteration, const NodeSum *address) {
    for (uint32_t i = 0; i < address->count; i++) {
        uint32_t holder = address->terms[i].node;
        if (holder >= HOLDER_COUNT) continue;
        NodeSum step = iteration->ends[holder], before = sum_of_node(holder);
        if (sum_add(&step, &before, -1) && step.count &&
            iteration_variation(iteration, &step, &(int64_t){0}) == VARIES_NEVER)
            return true;
    }
    return false;
}

/* LLVM takes a pointer for a counter only if its step is a constant, and reports any other as a
 * value that is no reduction. With nothing else carried, that is what it means. */
static void explain_stepped_pointer(LoopEvidence *evidence) {
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));) {
        if (!has_variable_step(&evidence->iteration, &access->address)) continue;
        evidence_say(evidence,
                     "It moves a pointer by a step that is not a constant, to reach %s. The "
                     "compiler can follow such a step only in an index, as in `p[i * step]`.",
                     evidence_quote(evidence, access_text(evidence, access), "memory"));
        return;
    }
}

void explain_stride(LoopEvidence *evidence) {
    const MessageReading *messages = &evidence->messages;
    if (evidence->traits->causes & (CAUSE_BIT(DEPENDENCE) | CAUSE_BIT(CALL))) return;
    if (messages->rejects_variable && !evidence->carried.count) {
        explain_stepped_pointer(evidence);
        if (evidence->text.size) return;
    }
    if (!evidence_suspects(evidence, STRATA_CAUSE_STRIDE)) return;
    if (!messages->lost_track_of_index || !has_only_counted_addresses(evidence))
        explain_scattered_access(evidence);
    else if (!reloads_a_base(evidence))
        evidence_say(evidence, "The compiler can't prove that its addresses move evenly. An index "
                               "that is unsigned and narrower than a pointer may wrap around.");
    if (!evidence->text.size && messages->rejects_access)
        evidence_say(evidence, "The compiler has no vector load or store for the pattern in which "
                               "it uses memory.");
}
