/* Gives each of the vectoriser's verdicts to the loop that it is about.
 *
 * A verdict names a place in the source, and a place may have several inlined copies. Unless the
 * verdict has their callers too, the code must tell: success goes with vector code. Where that
 * leaves verdicts that differ, the loop is told so, and is not given one by guess. */
#include "analysis/loops/copies.h"
#include "analysis/loops/loops.h"
#include "base/hash.h"
#include "base/text/path.h"

#define UNTOLD "the compiler does not say which of these is about this copy of the loop:"

typedef ARRAY(uint32_t) Indexes;

/* The verdicts that name one place, and the copies that they may be about. */
typedef struct {
    FunctionLoops *loops;
    const Remark *remarks;
    size_t remark_end;
    StatementCopies copies;
    Indexes successes, refusals; /* of remarks */
    Indexes fitting;
    Indexes strays; /* refusals whose loops were not found */
    Map placed;     /* hashes of a wording with where it stands; remarks that stand */
    bool failed;
} VerdictPlacer;

static bool is_verdict(const Remark *remark) {
    return remark->facts.claim != CLAIM_NONE && remark->facts.claim < CLAIM_DETAIL;
}

static bool is_new(VerdictPlacer *placer, uint64_t key) {
    bool added = false;
    placer->failed |= !map_insert(&placer->placed, key, &added);
    return added;
}

/* ---- Notes ---- */

static void add_note(VerdictPlacer *placer, Note note, uint32_t line, uint32_t loop) {
    note.line = line;
    note.loop = loop;
    if (loop != STRATA_NONE) details_of(placer->loops, loop)->has_remark = true;
    uint64_t place = line == STRATA_NONE ? note.position : (uint64_t)1 << 32 | line;
    if (note.text && is_new(placer, hash_combine(remark_wording_key(str_of(note.text)), place)))
        placer->failed |= !array_push(&placer->loops->listing->notes, note);
}

static void add_to_loop(VerdictPlacer *placer, Note note, uint32_t loop) {
    add_note(placer, note, placer->loops->listing->loops.items[loop].header, loop);
}

/* The first remark after a verdict and its details. */
static uint32_t end_of_details(const VerdictPlacer *placer, uint32_t index) {
    do index++;
    while (index < placer->remark_end && placer->remarks[index].facts.claim == CLAIM_DETAIL);
    return index;
}

/* Puts a verdict and its details at a line. */
static void add_verdict(VerdictPlacer *placer, uint32_t index, uint32_t line, uint32_t loop) {
    is_new(placer, index);
    for (uint32_t end = end_of_details(placer, index); index < end; index++)
        add_note(placer, placer->remarks[index].note, line, loop);
}

/* gcc may vectorise a remainder too. If that is still a loop, it gets that remark. */
static void add_to_remainder(VerdictPlacer *placer, uint32_t index, uint32_t body) {
    const FunctionLoops *loops = placer->loops;
    const Loop *all = loops->listing->loops.items;
    index = end_of_details(placer, index);
    if (index == placer->remark_end ||
        placer->remarks[index].facts.claim != CLAIM_REMAINDER_VECTORIZED)
        return;
    for (uint32_t at = first_loop_of_scope(loops, details_of(loops, body)->scope);
         at != STRATA_NONE; at = details_of(loops, at)->next_of_scope)
        if (all[at].remainder_of == body && loop_is_vector(&all[at]))
            add_to_loop(placer, placer->remarks[index].note, at);
}

static uint64_t wording_of(const VerdictPlacer *placer, uint32_t index) {
    return remark_wording_key(str_of(placer->remarks[index].note.text));
}

/* Lists verdicts of which one, at most, is about a loop. */
static void add_untold(VerdictPlacer *placer, const Indexes *verdicts, uint32_t loop) {
    for (size_t i = 0; i < verdicts->count; i++) {
        Note note = placer->remarks[verdicts->items[i]].note;
        if (!note.text) continue;
        add_to_loop(placer, (Note){STRATA_NOTE_PLAIN, UNTOLD, .position = note.position}, loop);
        note.kind = STRATA_NOTE_ANALYSIS;
        add_to_loop(placer, note, loop);
        is_new(placer, verdicts->items[i]);
    }
}

/* ---- Choosing among verdicts ---- */

/* `elements` is the loop's, or 0. */
static bool has_width_of(const VerdictPlacer *placer, uint32_t index, uint32_t loop,
                         uint32_t elements) {
    const VerdictFacts *facts = &placer->remarks[index].facts;
    if (facts->elements) return facts->elements == elements;
    return facts->vector_bits && facts->vector_bits == details_of(placer->loops, loop)->vector_bits;
}

static bool say_the_same(const VerdictPlacer *placer, const Indexes *verdicts) {
    for (size_t i = 1; i < verdicts->count; i++)
        if (wording_of(placer, verdicts->items[0]) != wording_of(placer, verdicts->items[i]))
            return false;
    return true;
}

/* Those that state the loop's width, or else all: it may have been unrolled since. */
static void find_fitting(VerdictPlacer *placer, const Indexes *verdicts, uint32_t loop) {
    bool needs_elements = verdicts == &placer->successes && !say_the_same(placer, verdicts);
    uint32_t elements = needs_elements ? count_loop_elements(placer->loops, loop) : 0;
    bool is_innermost = placer->loops->listing->loops.items[loop].innermost;
    placer->fitting.count = 0;
    for (int takes_all = 0; takes_all <= 1 && !placer->fitting.count; takes_all++)
        for (size_t i = 0; i < verdicts->count; i++)
            if ((takes_all || has_width_of(placer, verdicts->items[i], loop, elements)) &&
                !(is_innermost &&
                  placer->remarks[verdicts->items[i]].facts.claim == CLAIM_NEST_NOT_VECTORIZED))
                placer->failed |= !array_push(&placer->fitting, verdicts->items[i]);
}

/* Gives a loop the reasons that arose in its code: the first as its verdict. */
static void give_reasons(VerdictPlacer *placer, const Indexes *verdicts, uint32_t loop) {
    LoopDetails *details = details_of(placer->loops, loop);
    for (size_t i = 0; i < verdicts->count; i++) {
        Note note = placer->remarks[verdicts->items[i]].note;
        if (details->has_verdict) note.kind = STRATA_NOTE_ANALYSIS;
        add_to_loop(placer, note, loop);
        details->has_verdict = true;
    }
}

/* Gives a loop one of some verdicts, if all that fit it say the same. What may be another
 * function's refusal is not believed against the code, nor against a reason of the loop's own. */
static void give(VerdictPlacer *placer, const Indexes *verdicts, uint32_t loop) {
    const Loop *whole = &placer->loops->listing->loops.items[loop];
    const VerdictFacts *facts = &placer->remarks[verdicts->items[0]].facts;
    const Indexes *fitting = &placer->fitting;
    if (facts->may_be_foreign && facts->claim != CLAIM_VECTORIZED && loop_is_vector(whole)) return;
    if (facts->is_reason) {
        give_reasons(placer, verdicts, loop);
        return;
    }
    if (details_of(placer->loops, loop)->has_verdict) return;
    find_fitting(placer, verdicts, loop);
    if (!say_the_same(placer, fitting)) {
        add_untold(placer, fitting, loop);
    } else if (fitting->count) {
        for (size_t i = 0; i < fitting->count; i++) is_new(placer, fitting->items[i]);
        add_verdict(placer, fitting->items[0], whole->header, loop);
        add_to_remainder(placer, fitting->items[0], loop);
    }
}

/* ---- Which verdict is about which copy ---- */

/* How the copies of a place came out. */
typedef struct {
    size_t vector_bodies;
    size_t unrolled; /* copies with vector code and no vector body */
    size_t plain;    /* copies with a scalar loop and no vector body */
    size_t versions; /* scalar versions */
} CopyCounts;

static bool has_role(const FunctionLoops *loops, uint32_t scope, strata_loop_role role) {
    for (uint32_t at = first_loop_of_scope(loops, scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope)
        if (loops->listing->loops.items[at].role == role) return true;
    return false;
}

static CopyCounts count_copies(const VerdictPlacer *placer) {
    const FunctionLoops *loops = placer->loops;
    CopyCounts counts = {0};
    for (size_t i = 0; i < placer->copies.all.count; i++) {
        const StatementCopy *copy = &placer->copies.all.items[i];
        if (has_role(loops, copy->scope, STRATA_ROLE_VECTOR_BODY)) {
            counts.vector_bodies++;
            counts.versions += has_role(loops, copy->scope, STRATA_ROLE_SCALAR_VERSION);
        } else {
            counts.unrolled += copy->first_vector_line != STRATA_NONE;
            counts.plain += has_role(loops, copy->scope, STRATA_ROLE_PLAIN);
        }
    }
    return counts;
}

static void give_both(VerdictPlacer *placer, uint32_t loop) {
    add_untold(placer, &placer->successes, loop);
    add_untold(placer, &placer->refusals, loop);
}

/* Intrinsics and gcc's other vectoriser also make vector loops, which the loop vectoriser then
 * refuses. Only its own come with a remainder or a scalar version. */
static void judge_vector_body(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts,
                              uint32_t loop) {
    const FunctionLoops *loops = placer->loops;
    if (placer->successes.count == 0) give(placer, &placer->refusals, loop);
    else if (placer->refusals.count == 0 || counts.vector_bodies <= placer->successes.count ||
             has_role(loops, copy->scope, STRATA_ROLE_REMAINDER) ||
             has_role(loops, copy->scope, STRATA_ROLE_SCALAR_VERSION))
        give(placer, &placer->successes, loop);
    else give_both(placer, loop);
}

/* Whether a loop with no vector instruction is the one that the first success is about. gcc may use
 * a general register as a vector, and either compiler may do each element by itself. */
static bool is_vectorized_in_name(VerdictPlacer *placer, uint32_t loop) {
    const VerdictFacts *facts = &placer->remarks[placer->successes.items[0]].facts;
    if (facts->may_be_foreign) return false;
    uint32_t elements = count_loop_elements(placer->loops, loop);
    if (facts->elements == 0) return facts->vector_bits <= 64 || elements > 1;
    return elements && elements % facts->elements == 0;
}

/* A scalar loop may still be what a compiler calls vectorised, as gcc's sum in order is. Or it may
 * be all that is left of a loop whose vector body was unrolled, and then it has no verdict. */
static void judge_scalar(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts,
                         uint32_t loop) {
    bool has_spare_success = placer->successes.count > counts.vector_bodies;
    bool has_vector_code = details_of(placer->loops, loop)->has_vector_code;
    if (!has_spare_success) {
        if (placer->refusals.count) give(placer, &placer->refusals, loop);
    } else if (placer->refusals.count) {
        bool may_be_vectorized = has_vector_code || copy->first_vector_line != STRATA_NONE;
        if (may_be_vectorized && placer->refusals.count < counts.plain) give_both(placer, loop);
        else give(placer, &placer->refusals, loop);
    } else if (has_vector_code ||
               (placer->copies.all.count == 1 && is_vectorized_in_name(placer, loop))) {
        give(placer, &placer->successes, loop);
    } else if (copy->first_vector_line != STRATA_NONE) {
        placer->loops->listing->loops.items[loop].role = STRATA_ROLE_SCALAR_VERSION;
    }
}

static bool has_one_version(const FunctionLoops *loops, uint32_t scope) {
    size_t count = 0;
    for (uint32_t at = first_loop_of_scope(loops, scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope)
        count += loops->listing->loops.items[at].role == STRATA_ROLE_SCALAR_VERSION;
    return count == 1;
}

/* A macro with loops in loops is one statement. Its outer loops get only what is said of a nest. */
static bool is_around_vector_body(const FunctionLoops *loops, uint32_t loop) {
    return loops->listing->loops.items[loop].role == STRATA_ROLE_PLAIN &&
           has_role(loops, details_of(loops, loop)->scope, STRATA_ROLE_VECTOR_BODY);
}

static void judge_copy(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts) {
    const FunctionLoops *loops = placer->loops;
    for (uint32_t at = first_loop_of_scope(loops, copy->scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope) {
        strata_loop_role role = loops->listing->loops.items[at].role;
        /* A compiler may have split the loop by a condition, and vectorised only one half. */
        bool is_other_half = role == STRATA_ROLE_SCALAR_VERSION && placer->copies.all.count == 1 &&
                             has_one_version(loops, copy->scope) &&
                             !has_role(loops, copy->scope, STRATA_ROLE_PLAIN);
        if (role == STRATA_ROLE_VECTOR_BODY) judge_vector_body(placer, copy, counts, at);
        else if (role == STRATA_ROLE_PLAIN && !is_around_vector_body(loops, at))
            judge_scalar(placer, copy, counts, at);
        else if (placer->refusals.count && (is_other_half || role == STRATA_ROLE_PLAIN))
            give(placer, &placer->refusals, at);
    }
}

/* A verdict that no loop took goes to what is left of its copy, if just one can be meant, and else
 * above the listing. */
static void place_leftover(VerdictPlacer *placer, uint32_t index) {
    const Remark *remark = &placer->remarks[index];
    if (map_find(&placer->placed, index) || !remark->note.text || remark->facts.may_be_foreign)
        return;
    bool is_success = remark->facts.claim == CLAIM_VECTORIZED;
    uint32_t line = STRATA_NONE, scope = STRATA_NONE;
    size_t count = 0;
    for (size_t i = 0; i < placer->copies.all.count; i++) {
        const StatementCopy *copy = &placer->copies.all.items[i];
        uint32_t first = is_success ? copy->first_vector_line : copy->first_line;
        if (first == STRATA_NONE || has_role(placer->loops, copy->scope, STRATA_ROLE_VECTOR_BODY))
            continue;
        line = first;
        scope = copy->scope;
        count++;
    }
    add_verdict(placer, index, count == 1 ? line : STRATA_NONE, STRATA_NONE);
    if (count != 1 || (!is_success && first_loop_of_scope(placer->loops, scope) != STRATA_NONE))
        return;
    const SourceScope *copy = &placer->loops->scopes->all.items[scope];
    Listing *listing = placer->loops->listing;
    const char *text = arena_printf(
        &listing->arena, "that is about the loop at %.*s:%u, which did not stay a loop of its own",
        STR_ARG(path_name(str_of(listing->positions.items[copy->sample].file))),
        source_place_line(copy->statement->start));
    add_note(placer, (Note){STRATA_NOTE_PLAIN, text, .position = STRATA_NONE}, line, STRATA_NONE);
}

/* The order in which verdicts are placed: the weaker evidence goes by what the stronger has left.
 */
typedef enum { TURN_REASONS, TURN_WITH_COPIES, TURN_WITHOUT_COPIES, TURN_COUNT } VerdictTurn;

/* Verdicts with one key are about the same copies. Its low bits are their turn, and it is not 0. */
static uint64_t key_of(VerdictPlacer *placer, const Remark *remark) {
    statement_copies_find(&placer->copies, remark);
    size_t count = placer->copies.all.count;
    uint64_t key = count ? 0 : hash_combine(remark->facts.claim, remark->note.position);
    for (size_t i = 0; i < count; i++) key = hash_combine(key, placer->copies.all.items[i].scope);
    VerdictTurn turn = !count                    ? TURN_WITHOUT_COPIES
                       : remark->facts.is_reason ? TURN_REASONS
                                                 : TURN_WITH_COPIES;
    return key << 3 | 4 | turn;
}

/* gcc knows a loop with several exits by its first statement, which may be in a function that the
 * loop calls, and may have left no code. */
static bool names_no_loop(const VerdictPlacer *placer, const Remark *remark) {
    const Position *place = strata_listing_position(placer->loops->listing, remark->note.position);
    return place && remark->facts.claim == CLAIM_NOT_VECTORIZED && !remark->facts.is_of_innermost &&
           !remark->facts.may_be_foreign && !scope_loop_statement_at(placer->loops->scopes, place);
}

/* Keeps such refusals as there were no copies for: for the last turn, or after it as strays. */
static void keep_spare_refusals(VerdictPlacer *placer, uint64_t *keys, size_t first, uint64_t key) {
    if (placer->copies.all.count && !say_the_same(placer, &placer->refusals)) return;
    for (size_t i = placer->copies.all.count; i < placer->refusals.count; i++) {
        uint32_t index = placer->refusals.items[i];
        if (!names_no_loop(placer, &placer->remarks[index])) continue;
        if (key % 4 == TURN_WITHOUT_COPIES) placer->failed |= !array_push(&placer->strays, index);
        else keys[index - first] = key - key % 4 + TURN_WITHOUT_COPIES;
    }
}

static bool lacks_verdict(const FunctionLoops *loops, uint32_t loop) {
    const Loop *whole = &loops->listing->loops.items[loop];
    return whole->innermost && whole->role == STRATA_ROLE_PLAIN &&
           !details_of(loops, loop)->has_remark;
}

/* gcc judges every innermost loop, so the loops that are left over are those of the strays. If
 * there are more loops than that, some were made later, and there is no telling which. */
static void place_strays(VerdictPlacer *placer) {
    const FunctionLoops *loops = placer->loops;
    size_t count = 0;
    for (uint32_t i = loops->first; i < loops->end; i++) count += lacks_verdict(loops, i);
    for (uint32_t i = loops->first; count <= placer->strays.count && i < loops->end; i++)
        if (lacks_verdict(loops, i)) give(placer, &placer->strays, i);
    placer->copies.all.count = 0;
    for (size_t i = 0; i < placer->strays.count; i++)
        place_leftover(placer, placer->strays.items[i]);
}

/* Places the verdict at `first`, and the later ones that have its key. */
static void place_group(VerdictPlacer *placer, uint64_t *keys, size_t first) {
    placer->successes.count = placer->refusals.count = 0;
    uint64_t key = keys[0];
    for (uint32_t i = (uint32_t)first; i < placer->remark_end; i++) {
        if (keys[i - first] != key) continue;
        keys[i - first] = 0;
        bool is_success = placer->remarks[i].facts.claim == CLAIM_VECTORIZED;
        Indexes *group = is_success ? &placer->successes : &placer->refusals;
        placer->failed |= !array_push(group, i);
    }
    const Remark *remark = &placer->remarks[first];
    placer->copies.all.count = 0;
    if (key % 4 != TURN_WITHOUT_COPIES) statement_copies_find(&placer->copies, remark);
    if (!placer->copies.all.count && placer->refusals.count && !remark->facts.is_of_innermost) {
        statement_copies_find_by_function(&placer->copies, remark);
        if (placer->copies.all.count > placer->refusals.count) placer->copies.all.count = 0;
    }
    if (placer->failed) return;
    CopyCounts counts = count_copies(placer);
    for (size_t i = 0; i < placer->copies.all.count; i++)
        judge_copy(placer, &placer->copies.all.items[i], counts);
    for (size_t i = 0; i < placer->successes.count; i++)
        place_leftover(placer, placer->successes.items[i]);
    keep_spare_refusals(placer, keys, first, key);
    for (size_t i = 0; i < placer->refusals.count; i++) {
        uint32_t index = placer->refusals.items[i];
        if (placer->copies.all.count || !names_no_loop(placer, &placer->remarks[index]))
            place_leftover(placer, index);
    }
}

bool place_verdicts(FunctionLoops *loops, size_t first, size_t end) {
    if (first == end) return true;
    VerdictPlacer placer = {loops, loops->listing->remarks.items, .remark_end = end};
    uint64_t *keys = calloc(end - first, sizeof *keys);
    if (!keys) return false;
    statement_copies_init(&placer.copies, loops);
    for (size_t i = first; i < end && !placer.failed; i++)
        if (is_verdict(&placer.remarks[i])) keys[i - first] = key_of(&placer, &placer.remarks[i]);
    for (VerdictTurn turn = 0; turn < TURN_COUNT; turn++)
        for (size_t i = first; i < end && !placer.failed; i++)
            if (keys[i - first] && keys[i - first] % 4 == turn)
                place_group(&placer, keys + (i - first), i);
    if (!placer.failed) place_strays(&placer);
    free(keys);
    placer.failed |= placer.copies.failed;
    statement_copies_deinit(&placer.copies);
    array_deinit(&placer.successes);
    array_deinit(&placer.refusals);
    array_deinit(&placer.fitting);
    array_deinit(&placer.strays);
    map_deinit(&placer.placed);
    return !placer.failed;
}
