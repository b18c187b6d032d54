/* The phrases are those of gcc 12 to 15 and of LLVM 14 to 22. */
#include "reports/why/messages.h"

enum {
    LEGAL = 1 << 0,
    DEPENDENT = 1 << 1,
    CAUTIOUS = 1 << 2,
    NOT_AFFINE = 1 << 3,
    NOT_A_COUNTER = 1 << 4,
};

#define EXITS (CAUSE_BIT(EARLY_EXIT) | CAUSE_BIT(UNKNOWN_COUNT) | CAUSE_BIT(ALIASING))
#define CARRIED (CAUSE_BIT(DEPENDENCE) | CAUSE_BIT(FLOAT_ORDER))
#define ADDRESSES (CAUSE_BIT(STRIDE) | CAUSE_BIT(ALIASING) | CAUSE_BIT(DEPENDENCE))
#define COSTS (CAUSE_BIT(STRIDE) | CAUSE_BIT(INSTRUCTION) | CAUSE_BIT(BRANCHES))

#define MAY_OVERLAP "What it writes may overlap other memory that it uses."

typedef struct {
    const char *phrases; /* separated by | */
    strata_cause_kind stated;
    unsigned suspects, flags;
    const char *sentence;
} MessageMeaning;

/* The first that matches a message counts. */
static const MessageMeaning meanings[] = {
    {"vectorization is explicitly disabled|interleaving are explicitly disabled|simd if(0)|"
     "NoImplicitFloat",
     STRATA_CAUSE_DISABLED, 0, 0, "A pragma, an attribute or a flag forbids vectorising it."},
    {"-Os/-Oz|optimizing for size", STRATA_CAUSE_DISABLED, 0, 0,
     "It is optimised for size, and a vector loop would need more code."},
    {"volatile|atomic ordering|__atomic_|__sync_", STRATA_CAUSE_VOLATILE, 0, 0,
     "It has a volatile or atomic access, or volatile assembly, which must be done one at a time."},
    {"possible dependence between|dependence between data-refs|compilation time alias|"
     "Backward loop carried|Forward loop carried",
     STRATA_CAUSE_DEPENDENCE, 0, DEPENDENT,
     "One iteration writes memory that another, close to it, reads or writes."},
    {"unsafe dependent memory operations", STRATA_CAUSE_DEPENDENCE, 0, DEPENDENT,
     "It writes an array that it also uses elsewhere, and the compiler can't show that iterations "
     "keep out of each other's way."},
    {"would need a runtime alias check", STRATA_CAUSE_ALIASING, CAUSE_BIT(DEPENDENCE), CAUTIOUS,
     MAY_OVERLAP},
    {"possible alias involving gather", STRATA_CAUSE_ALIASING, ADDRESSES, NOT_AFFINE, MAY_OVERLAP},
    {"versioning for alias|alias run-time tests|runtime alias check|"
     "can't determine dependence|cannot check memory dependencies|reorder memory operations|"
     "too many memory checks|cannot identify array bounds",
     STRATA_CAUSE_ALIASING, CAUSE_BIT(DEPENDENCE), 0, MAY_OVERLAP},
    {"reorder floating-point|unsafe FP support|in-order double reduction|in-order unchained",
     STRATA_CAUSE_FLOAT_ORDER, 0, 0,
     "Vectors would do its floating-point operations in another order or manner, which rounds "
     "differently."},
    {"invariant address", .suspects = CAUSE_BIT(ALIASING) | CARRIED},
    {"identified as reduction", .suspects = CARRIED | CAUSE_BIT(ALIASING), NOT_A_COUNTER},
    {"used outside the loop|unsupported use in stmt|def-use cycle|"
     "reduction used in loop|scalar dependence cycle|relevant phi not supported|unsupported phi|"
     "live stmt not supported|unsupported use of|reduction chain|reductions or recurrences",
     .suspects = CARRIED | CAUSE_BIT(ALIASING)},
    {"early exit|multiple exits|potentially faulting load|uncountable exit|abnormal loop exit",
     STRATA_CAUSE_EARLY_EXIT, CAUSE_BIT(UNKNOWN_COUNT), 0, "It may end early."},
    {"can throw an exception", STRATA_CAUSE_EARLY_EXIT, 0, 0,
     "A statement in it may throw an exception."},
    {"number of iterations cannot be computed|number of loop iterations|uncountable loop|"
     "complicated exit condition|induction variable could not be identified",
     STRATA_CAUSE_UNKNOWN_COUNT, EXITS, 0,
     "The compiler can't work out, before the loop starts, how many times it will run."},
    {"switch statement|conditionally executed|cannot be substituted for a select",
     STRATA_CAUSE_BRANCHES, 0, 0, "It has branches that the compiler can't turn into masks."},
    {"control flow|latch block not empty|too many incoming edges",
     .suspects = EXITS | CAUSE_BIT(BRANCHES)},
    {"more than one data ref", STRATA_CAUSE_INSTRUCTION, 0, 0,
     "It copies a whole struct in one statement, which gcc can't do in vectors. It may manage the "
     "members one by one."},
    {"call instruction|clobbers memory: __builtin_mem", STRATA_CAUSE_CALL, CAUSE_BIT(VOLATILE), 0,
     "The vectoriser met a call that later became plain instructions, such as `memcpy`, a struct's "
     "copy or inline assembly."},
    {"clobbers memory|function calls or data references|dr in a call|library call",
     .suspects = CAUSE_BIT(VOLATILE)},
    {"is not affine|not suitable for gather|not suitable for scatter", .suspects = ADDRESSES,
     NOT_AFFINE},
    {"data ref analysis failed|complicated access pattern", .suspects = ADDRESSES},
    {"not suitable for strided|single-element interleaving|unsupported grouped|load permutation|"
     "peeling for gaps|size of the group of accesses",
     STRATA_CAUSE_STRIDE, 0, 0,
     "Its elements are not next to each other in memory, in a pattern that the compiler can't load "
     "or store as vectors."},
    {"bitfield access", STRATA_CAUSE_INSTRUCTION, 0, 0,
     "It uses a bit-field, which this compiler can't put in vectors."},
    {"vector stmt in loop|instruction return type", STRATA_CAUSE_INSTRUCTION, 0, 0,
     "It already works on vector types, or on another type that can't be a vector's element."},
    {"reduc op not supported", .suspects = CAUSE_BIT(FLOAT_ORDER)},
    {"op not supported by target|conversion not supported|no optab|function is not vectorizable|"
     "unsupported data-type",
     STRATA_CAUSE_INSTRUCTION, 0, 0,
     "The compiler has no vector form of one of its operations, on this CPU and with these flags."},
    {"relevant stmt not supported|instruction cannot be vectorized|invalid costs",
     .suspects = CAUSE_BIT(INSTRUCTION) | CAUSE_BIT(STRIDE)},
    {"would need to be peeled|one iteration of the vector loop would be more expensive",
     STRATA_CAUSE_COST_MODEL, 0, LEGAL | CAUTIOUS,
     "At -O2, gcc vectorises a loop only if no iterations are left over and the first vector "
     "already pays off."},
    {"iteration count smaller|iteration count too small|enough iterations|trip count is too low|"
     "trip count is one|trip count is below",
     STRATA_CAUSE_COST_MODEL, 0, LEGAL,
     "It runs too few times to fill a vector, or to gain by it."},
    {"not profitable|never be profitable|vectorization is not beneficial|cost model:",
     STRATA_CAUSE_COST_MODEL, COSTS, LEGAL,
     "The compiler could vectorise it, but reckons that this would be no faster."},
};

static bool has_phrase(Str message, const char *phrases) {
    for (Str rest = str_of(phrases); rest.size;)
        if (str_find(message, str_cut(&rest, '|')) != STR_NONE) return true;
    return false;
}

static Str unsupported_statement(Str message) {
    return str_skip(message, str_find(message, STR("relevant stmt not supported: ")));
}

/* Whether gcc's unsupported statement is the likes of `_3 = *_2;` or `a[i_1] = _5;`. */
static bool rejects_access(Str message) {
    Str statement = unsupported_statement(message);
    return has_phrase(statement, ": *|= *|(*|[|->|MEM") && !has_phrase(statement, " (_|&");
}

/* Whether it is the likes of `_3 = _1 ? _2 : _4;`, which says nothing against any address. */
static bool rejects_arithmetic(Str message) {
    Str statement = unsupported_statement(message);
    return has_phrase(statement, " ? | >> | << | / | % | * ") && !rejects_access(message);
}

static void read_message(MessageReading *reading, Str message) {
    const MessageMeaning *meaning = meanings, *end = meanings + COUNT_OF(meanings);
    while (meaning < end && !has_phrase(message, meaning->phrases)) meaning++;
    if (meaning == end) return;
    unsigned cleared = rejects_arithmetic(message) ? CAUSE_BIT(STRIDE) : 0;
    reading->suspects |= meaning->suspects & ~cleared;
    if (meaning->stated) reading->suspects |= 1U << meaning->stated;
    if (!reading->stated[meaning->stated]) reading->stated[meaning->stated] = meaning->sentence;
    reading->found_it_legal |= meaning->flags & LEGAL;
    reading->found_dependence |= meaning->flags & DEPENDENT;
    reading->lost_track_of_index |= meaning->flags & NOT_AFFINE;
    reading->rejects_variable |= meaning->flags & NOT_A_COUNTER;
    reading->found_carried_value |= (meaning->suspects & CARRIED) == CARRIED;
    reading->rejects_access |= rejects_access(message);
    reading->is_cautious |= meaning->flags & CAUTIOUS;
}

MessageReading read_messages(const Listing *listing, const SourceLoop *loop) {
    MessageReading reading = {0};
    for (uint32_t i = 0; i < loop->loop_count; i++) {
        /* Reasons with no verdict before them may be about another copy. */
        const Note *first = loop_next_remark(listing, loop->loops[i], NULL);
        if (!first || first->kind == STRATA_NOTE_ANALYSIS) continue;
        for (const Note *note = NULL; (note = loop_next_remark(listing, loop->loops[i], note));) {
            reading.has_words = true;
            reading.tests_for_overlap |= str_contains(str_of(note->text), "of possible aliasing");
            reading.found_it_legal |= note->kind == STRATA_NOTE_PASSED;
            reading.claims_success |=
                note->kind == STRATA_NOTE_PASSED && str_contains(str_of(note->text), "vectorized");
            if (note->kind != STRATA_NOTE_PASSED) read_message(&reading, str_of(note->text));
        }
    }
    return reading;
}
