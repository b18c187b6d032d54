/* Puts a loop's causes together, from the compiler's words and from the code. A cause is given
 * only if the compiler states it, or if the code shows it and the compiler's words allow it. */
#include "reports/why/evidence.h"

/* When the code's word is taken for a cause. */
typedef enum {
    TRUST_ALWAYS,
    TRUST_UNLESS_LEGAL, /* some compilers get round it, and this one may have */
    TRUST_IF_SUSPECTED, /* most compilers do */
} CodeTrust;

static void explain_disabled(LoopEvidence *evidence) {
    const CompilerUsed *compiler = evidence->listing->compiler;
    const CompilerSettings *settings = &evidence->settings;
    if (!compiler || evidence->messages.suspects & ~CAUSE_BIT(DISABLED)) return;
    if (settings->disabling_flag)
        evidence_say(evidence, "%s turns the vectoriser off.", settings->disabling_flag);
    else if (!level_vectorizes(compiler, settings))
        evidence_say(evidence, "The vectoriser does not run at optimisation level %c.",
                     settings->level);
}

static const struct {
    const char *name;
    CauseExplainer *explain;
    CodeTrust trust;
} kinds[] = {
    [STRATA_CAUSE_UNKNOWN] = {.name = "unknown"},
    [STRATA_CAUSE_DISABLED] = {"disabled", explain_disabled, TRUST_ALWAYS},
    [STRATA_CAUSE_CALL] = {"call", explain_call, TRUST_ALWAYS},
    [STRATA_CAUSE_ERRNO] = {"errno", explain_errno, TRUST_ALWAYS},
    [STRATA_CAUSE_VOLATILE] = {"volatile", explain_volatile, TRUST_ALWAYS},
    [STRATA_CAUSE_EARLY_EXIT] = {"early-exit", explain_early_exit, TRUST_UNLESS_LEGAL},
    [STRATA_CAUSE_UNKNOWN_COUNT] = {"unknown-count", explain_unknown_count, TRUST_UNLESS_LEGAL},
    [STRATA_CAUSE_DEPENDENCE] = {"dependence", explain_dependence, TRUST_UNLESS_LEGAL},
    [STRATA_CAUSE_FLOAT_ORDER] = {"float-order", explain_float_order, TRUST_ALWAYS},
    [STRATA_CAUSE_ALIASING] = {"aliasing", explain_aliasing, TRUST_IF_SUSPECTED},
    [STRATA_CAUSE_BRANCHES] = {"branches", explain_branches, TRUST_IF_SUSPECTED},
    [STRATA_CAUSE_STRIDE] = {"stride", explain_stride, TRUST_ALWAYS},
    [STRATA_CAUSE_INSTRUCTION] = {"instruction", explain_instruction, TRUST_ALWAYS},
    [STRATA_CAUSE_COST_MODEL] = {.name = "cost-model"},
};

const char *strata_cause_kind_name(strata_cause_kind kind) {
    return (size_t)kind < COUNT_OF(kinds) ? kinds[kind].name : NULL;
}

static bool trusts_code(const LoopEvidence *evidence, strata_cause_kind kind) {
    switch (kinds[kind].trust) {
    case TRUST_UNLESS_LEGAL: return !evidence->messages.found_it_legal;
    case TRUST_IF_SUSPECTED: return evidence_suspects(evidence, kind);
    default: return kinds[kind].explain != NULL;
    }
}

/* Whether the code has given a more exact account of what a message states. */
static bool is_accounted_for(strata_cause_kind kind, unsigned found) {
    switch (kind) {
    case STRATA_CAUSE_CALL:
        return found & (CAUSE_BIT(ERRNO) | CAUSE_BIT(VOLATILE) | CAUSE_BIT(INSTRUCTION));
    case STRATA_CAUSE_EARLY_EXIT: return found & (CAUSE_BIT(UNKNOWN_COUNT) | CAUSE_BIT(ALIASING));
    case STRATA_CAUSE_UNKNOWN_COUNT: return found & (CAUSE_BIT(EARLY_EXIT) | CAUSE_BIT(ALIASING));
    case STRATA_CAUSE_ALIASING: return found & (CAUSE_BIT(DEPENDENCE) | CAUSE_BIT(STRIDE));
    case STRATA_CAUSE_BRANCHES:
    case STRATA_CAUSE_INSTRUCTION: return found & (CAUSE_BIT(CALL) | CAUSE_BIT(ERRNO));
    default: return false;
    }
}

static const char *admit_ignorance(const LoopEvidence *evidence) {
    if (evidence->messages.claims_success)
        return "The compiler calls it vectorised, but its code takes the elements one by one. The "
               "cause is unknown.";
    if (evidence->messages.has_words)
        return "The cause is unknown: neither the compiler's words nor the code show it.";
    if (!evidence->iteration.is_followed ||
        !evidence->listing->loops.items[evidence->loop].innermost)
        return "The cause is unknown: this loop is too large or tangled to be followed, or its "
               "instructions are not known.";
    return evidence->listing->compiler ? "The cause is unknown: the code alone does not show it, "
                                         "and no remark was matched to this loop."
                                       : "The cause is unknown: the code alone does not show it.";
}

/* Leaves each cause's text in `texts`, or NULL. */
static void gather(LoopEvidence *evidence, const char **texts) {
    unsigned *found = &evidence->traits->causes;
    for (strata_cause_kind kind = 0; kind < COUNT_OF(kinds); kind++) {
        evidence->text.size = 0;
        if (trusts_code(evidence, kind)) kinds[kind].explain(evidence);
        if (!evidence->text.size) continue;
        texts[kind] = arena_text(evidence->arena, buffer_view(&evidence->text));
        *found |= 1U << kind;
    }

    for (strata_cause_kind kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (texts[kind] || !evidence->messages.stated[kind] || is_accounted_for(kind, *found))
            continue;
        texts[kind] = evidence->messages.stated[kind];
        *found |= 1U << kind;
    }
    if (*found) return;
    *found = CAUSE_BIT(UNKNOWN);
    texts[STRATA_CAUSE_UNKNOWN] = admit_ignorance(evidence);
}

static void add_causes(ExplainedLoop *loop, LoopEvidence *evidence) {
    const char *texts[COUNT_OF(kinds)] = {0};
    gather(evidence, texts);
    evidence->text.size = 0;
    for (strata_cause_kind kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (!texts[kind]) continue;
        evidence->arena->failed |= !array_push(&loop->causes, (strata_cause){kind, texts[kind]});
        evidence_say(evidence, "%s", texts[kind]);
    }
    loop->public.reason = arena_text(evidence->arena, buffer_view(&evidence->text));
}

static bool has_floats(const LoopEvidence *evidence) {
    for (uint32_t i = STRATA_NONE; (i = evidence_next_line(evidence, i)) != STRATA_NONE;)
        if (evidence->listing->lines.items[i].simd == STRATA_SIMD_SCALAR) return true;
    return false;
}

static void evidence_init(LoopEvidence *evidence, ExplainedLoop *loop, uint32_t machine_loop,
                          Arena *arena) {
    const Listing *listing = loop->listing;
    *evidence = (LoopEvidence){
        .listing = listing,
        .loop = machine_loop,
        .messages = read_messages(listing, loop->source),
        .settings = read_settings(listing->compiler),
        .traits = &loop->traits,
        .arena = arena,
    };
    arena->failed |= !iteration_init(&evidence->iteration, listing, machine_loop) ||
                     !find_carried_values(&evidence->iteration, &evidence->carried);
}

static void evidence_deinit(LoopEvidence *evidence) {
    evidence->arena->failed |= evidence->text.failed;
    buffer_deinit(&evidence->text);
    array_deinit(&evidence->carried);
    iteration_deinit(&evidence->iteration);
}

void find_causes(ExplainedLoop *loop, ScopeTree *scopes, Arena *arena) {
    LoopEvidence evidence;
    evidence_init(&evidence, loop, loop->source->main, arena);
    evidence.scopes = scopes;
    loop->traits.has_floats = has_floats(&evidence);
    find_data_traits(&evidence);
    add_causes(loop, &evidence);
    loop->pace = iteration_pace(&evidence.iteration);
    /* Where a compiler has split its vectors up again, the pieces are not copies of one access. The
     * count then comes from an experiment's loop, by the ratio of their paces. */
    if (!evidence.messages.claims_success)
        arena->failed |= !loop_find_elements(loop->listing, evidence.loop, scopes, &loop->elements);
    loop->has_branches = evidence.iteration.has_branches;
    evidence_deinit(&evidence);
}

void find_fallback(ExplainedLoop *loop, Arena *arena) {
    for (uint32_t i = 0; i < loop->source->loop_count && !loop->public.fallback; i++) {
        uint32_t index = loop->source->loops[i];
        const Loop *machine = &loop->listing->loops.items[index];
        bool is_fallback = !loop_is_vector(machine) || machine->role == STRATA_ROLE_SCALAR_VERSION;
        if (!is_fallback || !machine->innermost) continue;
        LoopEvidence evidence;
        evidence_init(&evidence, loop, index, arena);
        explain_fallback(&evidence);
        if (evidence.text.size)
            loop->public.fallback = arena_text(arena, buffer_view(&evidence.text));
        evidence_deinit(&evidence);
    }
}
