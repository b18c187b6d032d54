/* The causes that lie in what one iteration leaves for another, in memory or in a variable. */
#include "base/text/path.h"
#include "reports/why/evidence.h"

/* How a store and another access may meet in different iterations. */
typedef enum {
    OVERLAP_NONE,    /* they don't, or only if two pointers happen to be to the same memory */
    OVERLAP_UNKNOWN, /* they are to one array, at a distance that is not known */
    OVERLAP_BEHIND,  /* the other gets to a place before the store does */
    OVERLAP_BY_DATA, /* the data picks the element */
    OVERLAP_AHEAD,   /* the store is read by a later iteration */
} OverlapKind;

typedef struct {
    OverlapKind kind;
    const IterationAccess *store, *other;
} AccessOverlap;

/* Whether an access is to the very element that the store writes in another unrolled iteration. */
static bool goes_with_a_copy(const LoopEvidence *evidence, const IterationAccess *store,
                             const IterationAccess *other) {
    const Line *lines = evidence->listing->lines.items;
    for (const IterationAccess *copy = NULL; (copy = evidence_next_access(evidence, copy));)
        if (access_stores(copy) && lines[copy->line].position == lines[store->line].position &&
            copy->address.offset == other->address.offset &&
            sums_have_same_terms(&copy->address, &other->address))
            return true;
    return false;
}

static OverlapKind overlap_of(const LoopEvidence *evidence, const IterationAccess *store,
                              const IterationAccess *other) {
    int64_t step;
    Variation variation = iteration_variation(&evidence->iteration, &store->address, &step);
    if (other->is_on_stack || (store == other && store->load == STRATA_NONE)) return OVERLAP_NONE;
    if (!sums_have_same_terms(&store->address, &other->address)) {
        Str array = access_array(evidence, store);
        /* `s->data` is not an element of `s->data[i]`. */
        if (str_equal(array, access_text(evidence, other))) return OVERLAP_NONE;
        return array.size && str_equal(array, access_array(evidence, other)) &&
                       !goes_with_a_copy(evidence, store, other)
                   ? OVERLAP_UNKNOWN
                   : OVERLAP_NONE;
    }
    int64_t lead = (int64_t)((uint64_t)store->address.offset - (uint64_t)other->address.offset);
    if (variation == VARIES_WITH_DATA)
        return other->load == STRATA_NONE ? OVERLAP_NONE : lead ? OVERLAP_UNKNOWN : OVERLAP_BY_DATA;
    if (!lead || variation == VARIES_NEVER) return OVERLAP_NONE;
    if (variation != VARIES_BY_STEP) return OVERLAP_UNKNOWN;
    if (step != -1 && lead % step != 0) return OVERLAP_NONE;
    return (lead > 0) == (step > 0) && other->load != STRATA_NONE ? OVERLAP_AHEAD : OVERLAP_BEHIND;
}

static AccessOverlap find_worst_overlap(const LoopEvidence *evidence) {
    AccessOverlap worst = {0};
    for (const IterationAccess *store = NULL; (store = evidence_next_access(evidence, store));) {
        if (!access_stores(store)) continue;
        for (const IterationAccess *other = NULL;
             (other = evidence_next_access(evidence, other));) {
            OverlapKind kind = overlap_of(evidence, store, other);
            bool reads_instead = kind && kind == worst.kind && worst.other->load == STRATA_NONE &&
                                 other->load != STRATA_NONE;
            if (kind > worst.kind || reads_instead) worst = (AccessOverlap){kind, store, other};
        }
    }
    return worst;
}

bool iterations_share_memory(const LoopEvidence *evidence) {
    return find_worst_overlap(evidence).kind != OVERLAP_NONE;
}

static void explain_overlap(LoopEvidence *evidence) {
    AccessOverlap overlap = find_worst_overlap(evidence);
    if (!overlap.kind) return;
    const char *array = evidence_quote(evidence, access_array(evidence, overlap.store), "an array");
    const char *written = evidence_place(evidence, overlap.store->line);
    const char *used = evidence_place(evidence, overlap.other->line);
    const MessageReading *messages = &evidence->messages;
    if (overlap.kind == OVERLAP_BY_DATA)
        evidence_say(evidence,
                     "It updates %s%s, where the data picks the element, so two iterations may "
                     "update the same one.",
                     evidence_quote(evidence, access_text(evidence, overlap.store), "memory"),
                     written);
    else if (overlap.kind == OVERLAP_AHEAD && (messages->found_dependence || !messages->has_words))
        evidence_say(evidence, "What one iteration writes to %s%s, a later one reads%s.", array,
                     written, strcmp(used, written) == 0 ? "" : used);
    else if (overlap.kind == OVERLAP_BEHIND && messages->found_dependence)
        evidence_say(evidence,
                     "What one iteration uses of %s%s, a later one overwrites%s, and vectors would "
                     "change that order.",
                     array, used, strcmp(used, written) == 0 ? "" : written);
    else if (messages->found_dependence ||
             (overlap.kind == OVERLAP_UNKNOWN && messages->stated[STRATA_CAUSE_ALIASING]))
        evidence_say(evidence, "It writes %s%s and %s.", array, written,
                     overlap.other->load == STRATA_NONE
                         ? "at another index too, so two iterations may write the same element"
                         : "uses it at another index too, so one iteration may need what another "
                           "writes");
}

/* LLVM does not say when it tests for overlap, and has one loop for that and for the remainder. */
void explain_fallback(LoopEvidence *evidence) {
    AccessOverlap overlap = find_worst_overlap(evidence);
    if (overlap.kind == OVERLAP_UNKNOWN)
        evidence_say(evidence,
                     "It writes %s and uses it at another index too. If the two are close, a "
                     "scalar version runs instead.",
                     evidence_quote(evidence, access_array(evidence, overlap.store), "an array"));
    else if (evidence->messages.tests_for_overlap)
        evidence_say(evidence, "It first tests whether its arrays overlap. If so, or if it is "
                               "short, a scalar version runs instead.");
    else if (evidence->listing->loops.items[evidence->loop].role == STRATA_ROLE_SCALAR_VERSION)
        evidence_say(evidence, "A test before it may choose a scalar version instead.");
}

/* Such a loop's variables are not named, since the library's `a` would be taken for the user's. */
static bool is_librarys_loop(const LoopEvidence *evidence) {
    const Position *statement = strata_listing_position(
        evidence->listing, evidence->listing->loops.items[evidence->loop].statement);
    return statement && path_is_system_source(str_of(statement->file));
}

/* The variable that holds a carried value, or else the memory that a sum is kept in. */
static Str name_of(const LoopEvidence *evidence, const CarriedValue *value) {
    if (is_librarys_loop(evidence)) return (Str){0};
    bool is_stored = value->store != STRATA_NONE && carried_is_float_reduction(value);
    return str_of(value->name || !is_stored ? value->name
                                            : evidence_access_text(evidence, value->store));
}

/* ", to compute `a`" for the first array that a recurrence with no name leads to; or "". */
static const char *purpose_of_recurrence(const LoopEvidence *evidence) {
    for (size_t i = 0; i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];
        if (value->kind != CARRIED_RECURRENCE || value->name || value->store == STRATA_NONE)
            continue;
        Str text = str_of(evidence_access_text(evidence, value->store));
        const char *array =
            evidence_quote(evidence, str_take(text, str_find_char(text, '[')), NULL);
        const char *purpose =
            array ? arena_printf(evidence->arena, ", for what it stores in %s", array) : NULL;
        if (purpose) return purpose;
    }
    return "";
}

/* The carried values of one kind, or NULL if there is none. */
static const char *carried_of_kind(const LoopEvidence *evidence, CarriedKind kind,
                                   const char *otherwise) {
    NameSet names = {0};
    bool has_one = false;
    for (size_t i = 0; i < evidence->carried.count; i++) {
        if (evidence->carried.items[i].kind != kind) continue;
        has_one = true;
        name_set_add(&names, name_of(evidence, &evidence->carried.items[i]));
    }
    return has_one ? name_set_text(&names, "and", otherwise, evidence->arena) : NULL;
}

/* A sum or a minimum that vectors could do, but for what else needs it on the way. */
static void explain_running_value(LoopEvidence *evidence) {
    for (size_t i = 0; i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];
        if (!value->feeds_another ||
            (value->kind != CARRIED_OTHER && !carried_is_float_reduction(value)))
            continue;
        Str name = name_of(evidence, value);
        Str fed = str_of(is_librarys_loop(evidence) ? NULL : value->fed);
        /* An array that is kept in registers has one name for them all. */
        if (fed.size && str_equal(name, fed)) continue;
        evidence_say(evidence,
                     "Each iteration needs %s as it stands so far, to work out %s; vectors would "
                     "have it only at the end.",
                     evidence_quote(evidence, name, "a running value"),
                     evidence_quote(evidence, fed, "another"));
        return;
    }
}

void explain_dependence(LoopEvidence *evidence) {
    const char *names;
    if ((names = carried_of_kind(evidence, CARRIED_LINK, "a pointer")))
        evidence_say(evidence, "It follows links: each iteration loads the next value of %s.",
                     names);
    if ((names = carried_of_kind(evidence, CARRIED_RECURRENCE, "a value")))
        evidence_say(evidence, "Each iteration needs %s from the one before%s.", names,
                     purpose_of_recurrence(evidence));
    if ((names = carried_of_kind(evidence, CARRIED_POSITION, "an index or a pointer")))
        evidence_say(evidence,
                     "It does not move %s equally far each time, so an iteration's addresses "
                     "depend on all those before it.",
                     names);
    if (!evidence->text.size) explain_running_value(evidence);
    if (!evidence->text.size) explain_overlap(evidence);
    if (!evidence->text.size && evidence->messages.found_carried_value &&
        (names = carried_of_kind(evidence, CARRIED_PREVIOUS, "a value")))
        evidence_say(evidence, "Each iteration uses %s as the one before left it.", names);
}

void explain_float_order(LoopEvidence *evidence) {
    const CompilerSettings *settings = &evidence->settings;
    const char *sum = carried_of_kind(evidence, CARRIED_FLOAT_SUM, "its total");
    const char *product = carried_of_kind(evidence, CARRIED_FLOAT_PRODUCT, "its product");
    const char *extreme = carried_of_kind(evidence, CARRIED_FLOAT_EXTREME, "a variable");
    if ((sum || product) && !settings->reorders_floats) {
        evidence_say(evidence,
                     "It %s floating-point numbers into %s. Vectors would do that in another "
                     "order, which rounds differently, so the compiler needs permission.",
                     sum ? "adds" : "multiplies", sum ? sum : product);
        if (evidence->messages.claims_success)
            evidence_say(evidence,
                         "It calls the loop vectorised, but takes the elements one by one.");
        evidence->traits->suggested |= REMEDY_BIT(REORDER);
    }
    if (extreme && !settings->ignores_nans && !evidence->messages.found_it_legal) {
        evidence_say(evidence,
                     "It keeps the least or greatest floating-point number in %s. With NaNs or "
                     "signed zeros the result depends on the order, which vectors would change.",
                     extreme);
        evidence->traits->suggested |= REMEDY_BIT(FINITE);
    }
}
