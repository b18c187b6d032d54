/* The causes that lie in a loop's data: what it carries, and which memory it touches. */
#include "base/patterns.h"
#include "names/brackets.h"
#include "reports/why/evidence.h"

#include <inttypes.h>

#define ATOMIC_MNEMONICS "lock ldxr* ldaxr* ldrex* ldar* ldadd* swp* cas* amo* lr.* mfence dmb"

#define FOR_EACH_ACCESS(access, evidence)                                                  \
    for (const IterationAccess *                                                           \
             access = (evidence)->iteration.accesses.items,                                \
            *access##_end = access ? access + (evidence)->iteration.accesses.count : NULL; \
         access != access##_end; access++)

static bool stores(const IterationAccess *access) {
    return access->result != STRATA_NONE && !access->is_on_stack;
}

static Variation variation_of(const LoopEvidence *evidence, const IterationAccess *access) {
    return iteration_variation(&evidence->iteration, &access->address, &(int64_t){0});
}

static Str text_of(const LoopEvidence *evidence, const IterationAccess *access) {
    return str_of(evidence_access_text(evidence, access->line));
}

/* "s->rows" for s->rows[i].x, and "p" for *p. */
static Str array_of(const LoopEvidence *evidence, const IterationAccess *access) {
    Str text = text_of(evidence, access);
    if (str_contains(text, " *)")) return (Str){0}; /* it is named only by its type */
    if (str_contains(text, "[")) return str_take(text, str_find_char(text, '['));
    if (variation_of(evidence, access) == VARIES_NEVER) return text;
    return str_consume(&text, "*") ? text : str_take(text, str_find(text, STR("->")));
}

static const char *quoted(const LoopEvidence *evidence, Str name, const char *otherwise) {
    NameSet names = {0};
    name_set_add(&names, name);
    return name_set_text(&names, "", otherwise, evidence->arena);
}

void explain_volatile(LoopEvidence *evidence) {
    const Listing *listing = evidence->listing;
    for (uint32_t i = STRATA_NONE; (i = evidence_next_line(evidence, i)) != STRATA_NONE;) {
        Str mnemonic = listing_split_line(listing, &listing->lines.items[i], &(Str){0});
        if (!word_matches(mnemonic, ATOMIC_MNEMONICS)) continue;
        evidence_say(evidence, "It has an atomic operation%s, which must be done one at a time.",
                     evidence_place(evidence, i));
        return;
    }
}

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

static OverlapKind overlap_of(const LoopEvidence *evidence, const IterationAccess *store,
                              const IterationAccess *other) {
    int64_t step;
    Variation variation = iteration_variation(&evidence->iteration, &store->address, &step);
    if (other->is_on_stack || (store == other && store->load == STRATA_NONE)) return OVERLAP_NONE;
    if (!sums_have_same_terms(&store->address, &other->address)) {
        Str array = array_of(evidence, store);
        /* `s->data` is not an element of `s->data[i]`. */
        if (str_equal(array, text_of(evidence, other))) return OVERLAP_NONE;
        return array.size && str_equal(array, array_of(evidence, other)) ? OVERLAP_UNKNOWN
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
    FOR_EACH_ACCESS(store, evidence) {
        if (!stores(store)) continue;
        FOR_EACH_ACCESS(other, evidence) {
            OverlapKind kind = overlap_of(evidence, store, other);
            if (kind > worst.kind) worst = (AccessOverlap){kind, store, other};
        }
    }
    return worst;
}

static void explain_overlap(LoopEvidence *evidence) {
    AccessOverlap overlap = find_worst_overlap(evidence);
    if (!overlap.kind) return;
    const char *array = quoted(evidence, array_of(evidence, overlap.store), "an array");
    const char *written = evidence_place(evidence, overlap.store->line);
    const char *used = evidence_place(evidence, overlap.other->line);
    const MessageReading *messages = &evidence->messages;
    if (overlap.kind == OVERLAP_BY_DATA)
        evidence_say(evidence,
                     "It updates %s%s, where the data picks the element, so two iterations may "
                     "update the same one.",
                     quoted(evidence, text_of(evidence, overlap.store), "memory"), written);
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
        evidence_say(evidence,
                     "It writes %s%s and uses it at another index too, so one iteration may need "
                     "what another writes.",
                     array, written);
}

/* LLVM does not say when it tests for overlap, and has one loop for that and for the remainder. */
void explain_fallback(LoopEvidence *evidence) {
    AccessOverlap overlap = find_worst_overlap(evidence);
    if (overlap.kind == OVERLAP_UNKNOWN)
        evidence_say(evidence,
                     "It writes %s and uses it at another index too. Where the two may be close, a "
                     "scalar version runs instead.",
                     quoted(evidence, array_of(evidence, overlap.store), "an array"));
    else if (evidence->messages.tests_for_overlap)
        evidence_say(evidence, "It first tests whether its arrays overlap. If so, or if it is "
                               "short, a scalar version runs instead.");
    else if (evidence->listing->loops.items[evidence->loop].role == STRATA_ROLE_SCALAR_VERSION)
        evidence_say(evidence, "A test before it may choose a scalar version instead.");
}

/* The variable that holds a carried value, or else the memory that a sum is kept in. */
static Str name_of(const LoopEvidence *evidence, const CarriedValue *value) {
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
        const char *array = quoted(evidence, str_take(text, str_find_char(text, '[')), NULL);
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
                     "The data decides how far %s moves, so an iteration's addresses depend on all "
                     "those before it.",
                     names);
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

/* Whether it is a variable or a member that is read or written anew in each iteration. */
static bool is_fixed(const LoopEvidence *evidence, const IterationAccess *access) {
    return !access->is_on_stack && variation_of(evidence, access) == VARIES_NEVER &&
           text_of(evidence, access).size;
}

/* Compilers keep such a thing in a register unless some other access may be to it. */
static bool explain_fixed_accesses(LoopEvidence *evidence) {
    NameSet read = {0}, written = {0};
    FOR_EACH_ACCESS(access, evidence)
    if (is_fixed(evidence, access) && stores(access))
        name_set_add(&written, text_of(evidence, access));
    FOR_EACH_ACCESS(access, evidence)
    if (is_fixed(evidence, access) && !stores(access) && !written.count)
        name_set_add(&read, text_of(evidence, access));
    if (evidence->iteration.has_branches || evidence->traits->causes & CAUSE_BIT(CALL))
        return false;
    if (written.count)
        evidence_say(evidence,
                     "It stores %s in every iteration, since its other accesses may be to the same "
                     "memory.",
                     name_set_text(&written, "and", "", evidence->arena));
    else if (read.count && evidence->traits->stores)
        evidence_say(
            evidence,
            "A store through %s may change %s, for all the compiler knows, so each iteration "
            "loads that again.",
            evidence->traits->written ? evidence->traits->written : "a pointer",
            name_set_text(&read, "or", "", evidence->arena));
    return evidence->text.size > 0;
}

static bool has_only_counted_addresses(const LoopEvidence *evidence) {
    FOR_EACH_ACCESS(access, evidence)
    if (variation_of(evidence, access) > VARIES_BY_STEP) return false;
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
    FOR_EACH_ACCESS(access, evidence)
    if (stores(access) && !written.count) name_set_add(&written, array_of(evidence, access));
    FOR_EACH_ACCESS(access, evidence) {
        if (access->is_on_stack) continue;
        is_indirect |= variation_of(evidence, access) == VARIES_WITH_DATA;
        if (!str_equal(array_of(evidence, access), written.items[0]))
            name_set_add(&others, array_of(evidence, access));
    }
    if (evidence->traits->causes & CAUSE_BIT(DEPENDENCE) && evidence->traits->has_dependence)
        return;
    evidence_say(evidence, "%s, which it writes, may overlap %s.",
                 name_set_text(&written, "", "An array", evidence->arena),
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
    FOR_EACH_ACCESS(other, evidence)
    if (sums_have_same_terms(&access->address, &other->address) && stores(other) == stores(access))
        touched += other->size ? other->size : stride;
    return touched < stride;
}

static void explain_scattered_access(LoopEvidence *evidence) {
    uint64_t unrolling = MAX(loop_elements(evidence->listing, evidence->loop), 1);
    FOR_EACH_ACCESS(access, evidence) {
        int64_t step;
        Variation variation = iteration_variation(&evidence->iteration, &access->address, &step);
        uint64_t stride = step < 0 ? -(uint64_t)step : (uint64_t)step;
        const char *name = quoted(evidence, array_of(evidence, access), "an array");
        if (variation == VARIES_WITH_DATA)
            evidence_say(evidence,
                         "The data picks which element of %s it uses, so vectors need a %s.", name,
                         stores(access) ? "scatter" : "gather");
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

void explain_stride(LoopEvidence *evidence) {
    if (evidence->traits->causes & (CAUSE_BIT(DEPENDENCE) | CAUSE_BIT(CALL))) return;
    if (evidence->messages.lost_track_of_index && has_only_counted_addresses(evidence))
        evidence_say(evidence, "The compiler can't prove that its addresses move evenly. An index "
                               "that is unsigned and narrower than a pointer may wrap around.");
    else explain_scattered_access(evidence);
    if (!evidence->text.size && evidence->messages.rejects_access)
        evidence_say(evidence, "The compiler has no vector load or store for the pattern in which "
                               "it uses memory.");
}

static bool is_identifier(Str name) {
    for (size_t i = 0; i < name.size; i++)
        if (!is_in_identifier(name.data[i])) return false;
    return name.size > 0;
}

static const char *reduction_clauses(const LoopEvidence *evidence) {
    const char *clauses = "";
    for (size_t i = 0; clauses && i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];
        bool is_sum = value->kind == CARRIED_FLOAT_SUM;
        if ((!is_sum && value->kind != CARRIED_FLOAT_PRODUCT) || value->store != STRATA_NONE ||
            !is_identifier(str_of(value->name)))
            return NULL;
        clauses = arena_printf(evidence->arena, "%s reduction(%c:%s)", clauses, is_sum ? '+' : '*',
                               value->name);
    }
    return evidence->iteration.is_followed ? clauses : NULL;
}

static const char *const *list_pointers(const LoopEvidence *evidence) {
    NameSet names = {0};
    for (int wants_stores = 1; wants_stores >= 0; wants_stores--) {
        FOR_EACH_ACCESS(access, evidence) {
            Str text = text_of(evidence, access);
            size_t size = 0;
            str_consume(&text, "*");
            while (size < text.size && is_in_identifier(text.data[size])) size++;
            if (stores(access) == wants_stores) name_set_add(&names, str_take(text, size));
        }
    }
    const char **list = arena_new(evidence->arena, const char *, names.count + 1);
    for (size_t i = 0; list && i < names.count; i++)
        list[i] = arena_text(evidence->arena, names.items[i]);
    return list;
}

void find_data_traits(LoopEvidence *evidence) {
    LoopTraits *traits = evidence->traits;
    NameSet written = {0};
    traits->has_dependence =
        evidence->messages.found_dependence || find_worst_overlap(evidence).kind != OVERLAP_NONE;
    FOR_EACH_ACCESS(access, evidence) {
        if (!stores(access)) continue;
        traits->stores = true;
        name_set_add(&written, array_of(evidence, access));
        traits->has_dependence |= variation_of(evidence, access) == VARIES_NEVER;
    }
    for (size_t i = 0; i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];
        traits->has_float_reduction |= carried_is_float_reduction(value);
        /* It may be an element that the source reads back, and the compiler kept in a register. */
        traits->has_dependence |= value->store != STRATA_NONE && value->kind == CARRIED_RECURRENCE;
    }
    traits->written = name_set_text(&written, "or", NULL, evidence->arena);
    traits->reductions = reduction_clauses(evidence);
    traits->pointers = list_pointers(evidence);
}
