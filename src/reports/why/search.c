/* Decides which experiments to run on a loop, a round at a time:
 *
 * 1. each remedy that its causes call for;
 * 2. failing that, each pair of them;
 * 3. failing that, all that there are at once, since one obstacle often hides another.
 *
 * Whatever works is then pared down, a remedy at a time, until no part of it can go. */
#include "reports/why/why.h"

#define MAX_EXPERIMENTS 40
#define PRAGMAS (REMEDIES_IN_SOURCE & ~REMEDY_BIT(RESTRICT))
/* These override the compiler's judgement or its proofs, so the others come first. */
#define LAST_RESORTS (REMEDIES_IN_SOURCE | REMEDY_BIT(IGNORE_COST))

/* What the members of a set include, at any remove. */
static RemedySet parts_of(RemedySet set) {
    RemedySet parts = 0;
    for (RemedyKind kind = REMEDY_COUNT; kind-- > 0;)
        if ((set | parts) & 1U << kind) parts |= remedy_parts(kind);
    return parts;
}

/* Whether one change does all that another does. A change of compiler is a world of its own. */
static bool includes(RemedySet larger, RemedySet smaller) {
    return !(smaller & ~(larger | parts_of(larger))) &&
           !((larger ^ smaller) & REMEDY_BIT(OTHER_COMPILER));
}

static bool works(const Experiment *experiment) {
    return experiment->is_done && experiment->public.outcome == STRATA_OUTCOME_VECTORIZED &&
           experiment->public.safety != STRATA_SAFETY_WRONG_RESULTS;
}

static bool is_smallest(const ExplainedLoop *loop, const Experiment *experiment) {
    bool is_faster = experiment_may_be_faster(&experiment->public);
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const Experiment *other = &loop->experiments.items[i];
        if (other != experiment && works(other) &&
            includes(experiment->remedies, other->remedies) &&
            (!is_faster || experiment_may_be_faster(&other->public)))
            return false;
    }
    return works(experiment);
}

/* Whether some change that has none of `unwanted` makes the loop faster. */
static bool has_success(const ExplainedLoop *loop, RemedySet unwanted, strata_safety worst) {
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const Experiment *experiment = &loop->experiments.items[i];
        if (works(experiment) && experiment_may_be_faster(&experiment->public) &&
            !(experiment->remedies & unwanted) && experiment->public.safety <= worst)
            return true;
    }
    return false;
}

/* Whether it has been proposed, or is part of one that left the loop scalar. */
static bool is_settled(const ExplainedLoop *loop, RemedySet set) {
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const Experiment *experiment = &loop->experiments.items[i];
        if (experiment->remedies == set ||
            (experiment->is_done && experiment->public.outcome == STRATA_OUTCOME_SCALAR &&
             includes(experiment->remedies, set)))
            return true;
    }
    return false;
}

/* False if there is nothing to learn from it. */
static bool propose(ExplainedLoop *loop, RemedySet set, Arena *arena) {
    set &= set & REMEDY_BIT(OTHER_COMPILER) ? loop->choice.portable : loop->choice.available;
    set &= ~parts_of(set);
    RemedySet pragmas = set & PRAGMAS;
    if (!set || pragmas & (pragmas - 1) || is_settled(loop, set) ||
        loop->experiments.count == MAX_EXPERIMENTS)
        return false;
    Experiment experiment = {.remedies = set};
    describe_change(loop, &experiment, arena);
    arena->failed |= !array_push(&loop->experiments, experiment);
    return !arena->failed;
}

/* Tries a set with one member gone, or with only that member's parts; the dearest member first. */
static bool pare_down(ExplainedLoop *loop, RemedySet set, Arena *arena) {
    for (RemedyKind kind = REMEDY_OTHER_COMPILER; kind-- > 0;) {
        RemedySet rest = set & ~(1U << kind);
        if (rest != set &&
            (propose(loop, rest, arena) || propose(loop, rest | parts_of(1U << kind), arena)))
            return true;
    }
    return false;
}

static bool propose_singles(ExplainedLoop *loop, Arena *arena) {
    bool proposed = false;
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++)
        proposed |= propose(loop, loop->choice.first & 1U << kind, arena);
    return proposed;
}

static bool includes_success(const ExplainedLoop *loop, RemedySet set) {
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const Experiment *experiment = &loop->experiments.items[i];
        if (works(experiment) && experiment_may_be_faster(&experiment->public) &&
            includes(set, experiment->remedies))
            return true;
    }
    return false;
}

static bool propose_pairs(ExplainedLoop *loop, Arena *arena) {
    bool proposed = false;
    for (RemedyKind second = 0; second < REMEDY_OTHER_COMPILER; second++) {
        for (RemedyKind first = 0; first < second; first++) {
            RemedySet pair = 1U << first | 1U << second;
            if ((loop->choice.first & pair) == pair && !includes_success(loop, pair))
                proposed |= propose(loop, pair, arena);
        }
    }
    return proposed;
}

/* Many x86 processors lack AVX-512, so it is worth looking on for a change that needs less. */
static RemedySet uncommon_remedies(const ExplainedLoop *loop) {
    return loop->choice.available & REMEDY_BIT(WIDER_CPU) ? REMEDY_BIT(WIDEST_CPU) : 0;
}

static void propose_everything(ExplainedLoop *loop, Arena *arena) {
    const RemedySet other = REMEDY_BIT(OTHER_COMPILER);
    RemedySet flags = loop->choice.available & ~(LAST_RESORTS | other);
    RemedySet common = flags & ~uncommon_remedies(loop);
    if ((!includes_success(loop, flags) && propose(loop, flags, arena)) ||
        (!includes_success(loop, common) && propose(loop, common, arena)) ||
        has_success(loop, other, STRATA_SAFETY_PROMISE))
        return;
    /* Nothing overrides these. */
    const unsigned hard = 1U << STRATA_CAUSE_VOLATILE | 1U << STRATA_CAUSE_DEPENDENCE |
                          1U << STRATA_CAUSE_CALL | 1U << STRATA_CAUSE_UNKNOWN_COUNT;
    if (!(loop->traits.causes & hard))
        propose(loop, flags | (LAST_RESORTS & ~REMEDY_BIT(SIMD)), arena);
    if (loop->choice.available & other && !has_success(loop, 0, STRATA_SAFETY_PROMISE))
        propose(loop, flags | other, arena);
}

/* With an obstacle out of its way, a compiler may come upon a dependence that we had missed. */
static void heed_dependences(ExplainedLoop *loop) {
    for (size_t i = 0; i < loop->experiments.count; i++)
        loop->traits.has_dependence |= loop->experiments.items[i].found_dependence;
    if (!loop->traits.has_dependence) return;
    loop->choice.available &= ~REMEDIES_THAT_DENY_DEPENDENCES;
    for (size_t i = 0; i < loop->experiments.count; i++) {
        Experiment *experiment = &loop->experiments.items[i];
        if (!(experiment->remedies & REMEDIES_THAT_DENY_DEPENDENCES)) continue;
        experiment->public.safety = STRATA_SAFETY_WRONG_RESULTS;
        experiment->public.risk = "Another compile found a dependence between iterations, which "
                                  "this would break.";
    }
}

void search_propose(ExplainedLoop *loop, Arena *arena) {
    heed_dependences(loop);
    if (loop->experiments.count == 0 && propose_singles(loop, arena)) return;
    bool proposed = false;
    for (size_t i = 0, count = loop->experiments.count; i < count; i++)
        if (is_smallest(loop, &loop->experiments.items[i]))
            proposed |= pare_down(loop, loop->experiments.items[i].remedies, arena);
    /* An edit is not always an option, so it is worth knowing which flags would do. */
    RemedySet unwanted = REMEDY_BIT(OTHER_COMPILER) | LAST_RESORTS | uncommon_remedies(loop);
    if (has_success(loop, unwanted, STRATA_SAFETY_OTHER_MATH)) return;
    if (!propose_pairs(loop, arena) && !proposed) propose_everything(loop, arena);
}

/* Lowest first. */
static uint64_t rank_of(const Experiment *experiment) {
    const strata_experiment *public = &experiment->public;
    uint64_t rank = public->is_smallest ? !experiment_may_be_faster(public)
                    : works(experiment) ? 2
                                        : 3;
    rank = rank << 1 | ((experiment->remedies & REMEDY_BIT(OTHER_COMPILER)) != 0);
    rank = rank << 3 | (public->is_smallest ? public->safety : 0);
    rank = rank << 5 | (unsigned)__builtin_popcount(experiment->remedies);
    return rank << REMEDY_COUNT | experiment->remedies;
}

static int by_rank(const void *left, const void *right) {
    return COMPARE(rank_of(left), rank_of(right));
}

/* Whether no experiment that includes it came to the same. */
static bool is_largest(const ExplainedLoop *loop, const Experiment *experiment) {
    for (size_t i = 0; i < loop->experiments.count; i++) {
        const Experiment *other = &loop->experiments.items[i];
        if (other != experiment && other->public.outcome == experiment->public.outcome &&
            includes(other->remedies, experiment->remedies))
            return false;
    }
    return true;
}

void search_conclude(ExplainedLoop *loop) {
    for (size_t i = 0; i < loop->experiments.count; i++) {
        Experiment *experiment = &loop->experiments.items[i];
        experiment->public.is_smallest = is_smallest(loop, experiment);
        experiment->is_largest = is_largest(loop, experiment);
    }
    array_sort(&loop->experiments, by_rank);
}
