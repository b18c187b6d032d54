/* Gives each of the vectoriser's verdicts to the loop that it is about.
 *
 * A verdict names a place in the source, and a place may have several inlined copies. Unless the
 * verdict has their callers too, the code must tell: success goes with vector code. Where that
 * leaves verdicts that differ, the loop is told so, and is not given one by guess. */
#include "analysis/loops/copies.h"
#include "analysis/loops/loops.h"
#include "analysis/loops/verdict_notes.h"
#include "base/hash.h"
#include "base/text/path.h"

/* The order in which verdicts are placed: weaker evidence goes by what the stronger has left. */
typedef enum {
    TURN_NONE, /* it is no verdict, or has had its turn */
    TURN_REASONS,
    TURN_WITH_COPIES,
    TURN_WITHOUT_COPIES,
    TURN_END,
} VerdictTurn;

/* Verdicts with equal groups are about the same copies, and are placed together. */
typedef struct {
    VerdictTurn turn;
    uint64_t subject; /* a hash of the copies, or else of the claim and its place */
} VerdictGroup;

typedef struct {
    FunctionLoops *loops;
    VerdictWriter writer;
    uint32_t first_remark;
    VerdictGroup *groups; /* from `first_remark` on */
    VerdictList strays;   /* refusals whose loops were not found */
    /* Of the group in hand. */
    StatementCopies copies;
    VerdictList successes, refusals;
    bool failed;
} VerdictPlacer;

static const Remark *remark_at(const VerdictPlacer *placer, uint32_t index) {
    return &placer->writer.remarks[index];
}

static VerdictGroup *group_of(const VerdictPlacer *placer, uint32_t index) {
    return &placer->groups[index - placer->first_remark];
}

static size_t count_of_role(const FunctionLoops *loops, uint32_t scope, strata_loop_role role) {
    size_t count = 0;
    for (uint32_t at = first_loop_of_scope(loops, scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope)
        count += loops->listing->loops.items[at].role == role;
    return count;
}

static bool has_role(const FunctionLoops *loops, uint32_t scope, strata_loop_role role) {
    return count_of_role(loops, scope, role) > 0;
}

/* ---- Which verdict is about which copy ---- */

/* How the copies of a place came out. */
typedef struct {
    size_t vectorized; /* copies with a vector body */
    /* The scalar loops of the others. A copy that was split by a condition has a verdict for each.
     */
    size_t scalar_loops;
} CopyCounts;

static CopyCounts count_copies(const VerdictPlacer *placer) {
    CopyCounts counts = {0};
    for (size_t i = 0; i < placer->copies.all.count; i++) {
        uint32_t scope = placer->copies.all.items[i].scope;
        if (has_role(placer->loops, scope, STRATA_ROLE_VECTOR_BODY)) counts.vectorized++;
        else counts.scalar_loops += count_of_role(placer->loops, scope, STRATA_ROLE_PLAIN);
    }
    return counts;
}

static void give_success(VerdictPlacer *placer, uint32_t loop) {
    give_verdict(&placer->writer, &placer->successes, loop);
}

static void give_refusal(VerdictPlacer *placer, uint32_t loop) {
    if (placer->refusals.count) give_verdict(&placer->writer, &placer->refusals, loop);
}

static void list_both(VerdictPlacer *placer, uint32_t loop) {
    list_possible_verdicts(&placer->writer, &placer->successes, loop);
    list_possible_verdicts(&placer->writer, &placer->refusals, loop);
}

/* Whether a pass through a loop covers less memory than one vector of any of gcc's successes. */
static bool is_too_narrow_for_successes(VerdictPlacer *placer, uint32_t loop) {
    uint32_t bits = UINT32_MAX;
    for (size_t i = 0; i < placer->successes.count; i++)
        bits = MIN(bits, remark_at(placer, placer->successes.items[i])->facts.vector_bits);
    return bits && loop_moves_less_than(placer->loops, loop, bits);
}

/* Intrinsics and gcc's other vectoriser also make vector loops, which the loop vectoriser then
 * refuses. Only its own come with a remainder or a scalar version. The other may also work on a
 * scalar version, which is all that is left if the test for overlap can never pass. */
static void judge_vector_body(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts,
                              uint32_t loop) {
    const FunctionLoops *loops = placer->loops;
    if (placer->successes.count == 0) give_refusal(placer, loop);
    else if (placer->refusals.count == 0 && is_too_narrow_for_successes(placer, loop))
        loops->listing->loops.items[loop].role = STRATA_ROLE_SCALAR_VERSION;
    else if (placer->refusals.count == 0 || counts.vectorized <= placer->successes.count ||
             has_role(loops, copy->scope, STRATA_ROLE_REMAINDER) ||
             has_role(loops, copy->scope, STRATA_ROLE_SCALAR_VERSION))
        give_success(placer, loop);
    else list_both(placer, loop);
}

/* Whether a loop with no vector instruction is the one that the first success is about. gcc may use
 * a general register as a vector, and either compiler may do each element by itself. */
static bool is_vectorized_in_name(VerdictPlacer *placer, uint32_t loop) {
    const VerdictFacts *facts = &remark_at(placer, placer->successes.items[0])->facts;
    if (facts->may_be_foreign) return false;
    uint32_t elements = count_loop_elements(placer->loops, loop);
    if (facts->elements == 0) return facts->vector_bits <= 64 || elements > 1;
    return elements && elements % facts->elements == 0;
}

/* Whether a loop has vector code, or else its copy has some that is in none of its loops. */
static bool may_have_been_vectorized(const FunctionLoops *loops, const StatementCopy *copy,
                                     uint32_t loop) {
    for (uint32_t at = first_loop_of_scope(loops, copy->scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope)
        if (details_of(loops, at)->has_vector_code) return details_of(loops, loop)->has_vector_code;
    return copy->first_vector_line != STRATA_NONE;
}

/* A scalar loop may still be what a compiler calls vectorised, as gcc's sum in order is. Or it may
 * be all that is left of a loop whose vector body was unrolled, and then it has no verdict. */
static void judge_scalar(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts,
                         uint32_t loop) {
    bool has_spare_success = placer->successes.count > counts.vectorized;
    if (!has_spare_success || placer->refusals.count >= counts.scalar_loops) {
        give_refusal(placer, loop);
    } else if (placer->refusals.count) {
        if (may_have_been_vectorized(placer->loops, copy, loop)) list_both(placer, loop);
        else give_refusal(placer, loop);
    } else if (details_of(placer->loops, loop)->has_vector_code ||
               (placer->copies.all.count == 1 && is_vectorized_in_name(placer, loop))) {
        give_success(placer, loop);
    } else if (copy->first_vector_line != STRATA_NONE) {
        placer->loops->listing->loops.items[loop].role = STRATA_ROLE_SCALAR_VERSION;
    }
}

/* A compiler may have split a loop by a condition, and vectorised only one half. The other then
 * looks like its scalar version. */
static bool is_refused_half(const VerdictPlacer *placer, const StatementCopy *copy) {
    return placer->copies.all.count == 1 &&
           count_of_role(placer->loops, copy->scope, STRATA_ROLE_SCALAR_VERSION) == 1 &&
           !has_role(placer->loops, copy->scope, STRATA_ROLE_PLAIN);
}

static void judge_copy(VerdictPlacer *placer, const StatementCopy *copy, CopyCounts counts) {
    const FunctionLoops *loops = placer->loops;
    for (uint32_t at = first_loop_of_scope(loops, copy->scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope) {
        switch (loops->listing->loops.items[at].role) {
        case STRATA_ROLE_VECTOR_BODY: judge_vector_body(placer, copy, counts, at); break;
        /* A macro with loops in loops is one statement. Those around its vector body get only what
         * is said of a nest. */
        case STRATA_ROLE_PLAIN:
            if (has_role(loops, copy->scope, STRATA_ROLE_VECTOR_BODY)) give_refusal(placer, at);
            else judge_scalar(placer, copy, counts, at);
            break;
        case STRATA_ROLE_SCALAR_VERSION:
            if (is_refused_half(placer, copy)) give_refusal(placer, at);
            break;
        case STRATA_ROLE_REMAINDER: break;
        }
    }
}

/* ---- Verdicts that no loop took ---- */

/* The only copy with no vector body that has code left for a verdict to be about, or NULL. */
static const StatementCopy *find_remains(const VerdictPlacer *placer, bool is_success) {
    const StatementCopy *found = NULL;
    for (size_t i = 0; i < placer->copies.all.count; i++) {
        const StatementCopy *copy = &placer->copies.all.items[i];
        if ((is_success ? copy->first_vector_line : copy->first_line) == STRATA_NONE ||
            has_role(placer->loops, copy->scope, STRATA_ROLE_VECTOR_BODY))
            continue;
        if (found) return NULL;
        found = copy;
    }
    return found;
}

static void note_lost_loop(VerdictPlacer *placer, const StatementCopy *copy, uint32_t line) {
    const SourceScope *scope = &placer->loops->scopes->all.items[copy->scope];
    Listing *listing = placer->loops->listing;
    const char *text = arena_printf(
        &listing->arena, "that is about the loop at %.*s:%u, which did not stay a loop of its own",
        STR_ARG(path_name(str_of(listing->positions.items[scope->sample].file))),
        source_place_line(scope->statement->start));
    write_note(&placer->writer, (Note){STRATA_NOTE_PLAIN, text, .position = STRATA_NONE}, line,
               STRATA_NONE);
}

/* It goes to what is left of its copy, if just one can be meant, and else above the listing. */
static void place_leftover(VerdictPlacer *placer, uint32_t index) {
    const Remark *remark = remark_at(placer, index);
    if (verdict_is_used(&placer->writer, index) || !remark->note.text ||
        remark->facts.may_be_foreign)
        return;
    bool is_success = remark->facts.claim == CLAIM_VECTORIZED;
    const StatementCopy *copy = find_remains(placer, is_success);
    uint32_t line = !copy ? STRATA_NONE : is_success ? copy->first_vector_line : copy->first_line;
    write_loose_verdict(&placer->writer, index, line);
    if (copy && (is_success || first_loop_of_scope(placer->loops, copy->scope) == STRATA_NONE))
        note_lost_loop(placer, copy, line);
}

/* gcc knows a loop with several exits by its first statement, which may be in a function that the
 * loop calls, and may have left no code. */
static bool names_no_loop(const VerdictPlacer *placer, uint32_t index) {
    const Remark *remark = remark_at(placer, index);
    const Position *place = strata_listing_position(placer->loops->listing, remark->note.position);
    return place && remark->facts.claim == CLAIM_NOT_VECTORIZED && !remark->facts.is_of_innermost &&
           !remark->facts.may_be_foreign && !scope_loop_statement_at(placer->loops->scopes, place);
}

/* Keeps such refusals as there were no copies for: for the last turn, or after it as strays. */
static void keep_spare_refusals(VerdictPlacer *placer, VerdictTurn turn) {
    if (placer->copies.all.count && !verdicts_say_the_same(&placer->writer, &placer->refusals))
        return;
    for (size_t i = placer->copies.all.count; i < placer->refusals.count; i++) {
        uint32_t index = placer->refusals.items[i];
        if (!names_no_loop(placer, index)) continue;
        if (turn == TURN_WITHOUT_COPIES) placer->failed |= !array_push(&placer->strays, index);
        else group_of(placer, index)->turn = TURN_WITHOUT_COPIES;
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
        if (lacks_verdict(loops, i)) give_verdict(&placer->writer, &placer->strays, i);
    placer->copies.all.count = 0;
    for (size_t i = 0; i < placer->strays.count; i++)
        place_leftover(placer, placer->strays.items[i]);
}

/* ---- Groups ---- */

static VerdictGroup find_group(VerdictPlacer *placer, const Remark *remark) {
    if (remark->facts.claim == CLAIM_NONE || remark->facts.claim >= CLAIM_DETAIL)
        return (VerdictGroup){.turn = TURN_NONE};
    statement_copies_find(&placer->copies, remark);
    if (placer->copies.all.count == 0)
        return (VerdictGroup){TURN_WITHOUT_COPIES,
                              hash_combine(remark->facts.claim, remark->note.position)};
    VerdictGroup group = {.turn = remark->facts.is_reason ? TURN_REASONS : TURN_WITH_COPIES};
    for (size_t i = 0; i < placer->copies.all.count; i++)
        group.subject = hash_combine(group.subject, placer->copies.all.items[i].scope);
    return group;
}

/* Takes up the verdict at `first`, the later ones of its group, and the copies that they name. */
static void take_group(VerdictPlacer *placer, uint32_t first) {
    VerdictGroup group = *group_of(placer, first);
    placer->successes.count = placer->refusals.count = placer->copies.all.count = 0;
    for (uint32_t i = first; i < placer->writer.remark_end; i++) {
        VerdictGroup *other = group_of(placer, i);
        if (other->turn != group.turn || other->subject != group.subject) continue;
        other->turn = TURN_NONE;
        bool is_success = remark_at(placer, i)->facts.claim == CLAIM_VECTORIZED;
        VerdictList *list = is_success ? &placer->successes : &placer->refusals;
        placer->failed |= !array_push(list, i);
    }
    const Remark *remark = remark_at(placer, first);
    if (group.turn != TURN_WITHOUT_COPIES) statement_copies_find(&placer->copies, remark);
    if (placer->copies.all.count || !placer->refusals.count || remark->facts.is_of_innermost)
        return;
    statement_copies_find_by_function(&placer->copies, remark);
    if (placer->copies.all.count > placer->refusals.count) placer->copies.all.count = 0;
}

static void place_group(VerdictPlacer *placer, VerdictTurn turn) {
    CopyCounts counts = count_copies(placer);
    for (size_t i = 0; i < placer->copies.all.count; i++)
        judge_copy(placer, &placer->copies.all.items[i], counts);
    for (size_t i = 0; i < placer->successes.count; i++)
        place_leftover(placer, placer->successes.items[i]);
    keep_spare_refusals(placer, turn);
    for (size_t i = 0; i < placer->refusals.count; i++)
        if (placer->copies.all.count || !names_no_loop(placer, placer->refusals.items[i]))
            place_leftover(placer, placer->refusals.items[i]);
}

static bool place_all(VerdictPlacer *placer) {
    uint32_t first = placer->first_remark, end = (uint32_t)placer->writer.remark_end;
    for (uint32_t i = first; i < end; i++)
        *group_of(placer, i) = find_group(placer, remark_at(placer, i));
    for (VerdictTurn turn = TURN_REASONS; turn < TURN_END; turn++) {
        for (uint32_t i = first; i < end; i++) {
            if (group_of(placer, i)->turn != turn) continue;
            take_group(placer, i);
            if (placer->failed) return false;
            place_group(placer, turn);
        }
    }
    place_strays(placer);
    return !placer->failed && !placer->copies.failed && !placer->writer.failed;
}

bool place_verdicts(FunctionLoops *loops, size_t first, size_t end) {
    if (first == end) return true;
    VerdictPlacer placer = {loops,
                            {loops, loops->listing->remarks.items, .remark_end = end},
                            (uint32_t)first,
                            .groups = calloc(end - first, sizeof(VerdictGroup))};
    statement_copies_init(&placer.copies, loops);
    bool is_placed = placer.groups && place_all(&placer);
    statement_copies_deinit(&placer.copies);
    array_deinit(&placer.successes);
    array_deinit(&placer.refusals);
    array_deinit(&placer.strays);
    verdict_writer_deinit(&placer.writer);
    free(placer.groups);
    return is_placed;
}
