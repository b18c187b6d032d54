#include "reports/why/judge.h"

#include "analysis/iteration/carried.h"
#include "base/system/file.h"
#include "base/text/path.h"
#include "reports/why/library.h"

static const Note *find_verdict(const Listing *listing, uint32_t loop) {
    const Note *first = loop_next_remark(listing, loop, NULL);
    return first && first->kind != STRATA_NOTE_ANALYSIS ? first : NULL;
}

/* LLVM also reports a loop that it has only unrolled as passed. */
static bool is_success(const Note *note) {
    return note && note->kind == STRATA_NOTE_PASSED &&
           str_contains(str_of(note->text), "vectorized");
}

static bool moves_only_vectors(const Iteration *iteration) {
    bool moves_one = false;
    for (size_t i = 0; i < iteration->accesses.count; i++) {
        const IterationAccess *access = &iteration->accesses.items[i];
        if (!iteration_variation(iteration, &access->address, &(int64_t){0})) continue;
        if (!iteration->listing->lines.items[access->line].vector_bits) return false;
        moves_one = true;
    }
    return moves_one;
}

/* LLVM may take a vector apart to call a function on each element. */
static bool has_scalar_call(const Listing *listing, uint32_t loop) {
    const Loop *whole = &listing->loops.items[loop];
    for (uint32_t i = whole->first_line; i <= whole->last_line; i++) {
        uint32_t callee = listing->lines.items[i].callee;
        if (callee != STRATA_NONE && listing_loop_at(listing, i) == loop &&
            library_kind(listing->callees.items[callee]) != LIBRARY_NONE)
            return true;
    }
    return false;
}

/* Whether a value that the next iteration needs is worked out in a general register. */
static bool is_scalar_recurrence(const Iteration *iteration, const CarriedValue *value) {
    return value->kind == CARRIED_RECURRENCE && value->store != STRATA_NONE &&
           !iteration->listing->lines.items[iteration->last_writers[value->holder]].vector_bits;
}

/* Looks for scalar work in a vector loop. gcc may load and multiply whole vectors, and then add
 * their elements up one by one. */
static bool judge_vector_loop(const Listing *listing, uint32_t loop, bool was_refused,
                              LoopJudgement *judgement) {
    Iteration iteration;
    CarriedValues carried = {0};
    bool has_scalar_work = has_scalar_call(listing, loop) ||
                           listing->loops.items[loop].role == STRATA_ROLE_SCALAR_VERSION;
    bool whole =
        iteration_init(&iteration, listing, loop) && find_carried_values(&iteration, &carried);
    for (size_t i = 0; i < carried.count; i++)
        has_scalar_work |= carried.items[i].kind == CARRIED_FLOAT_SUM ||
                           carried.items[i].kind == CARRIED_FLOAT_PRODUCT ||
                           (was_refused && is_scalar_recurrence(&iteration, &carried.items[i]));
    judgement->outcome =
        has_scalar_work || was_refused ? STRATA_OUTCOME_PARTLY : STRATA_OUTCOME_VECTORIZED;
    judgement->has_own_vectors = was_refused && !has_scalar_work && moves_only_vectors(&iteration);
    array_deinit(&carried);
    iteration_deinit(&iteration);
    return whole;
}

/* gcc and clang reach the same header by different paths. */
static bool is_same_file(const Position *first, const Position *second) {
    return strcmp(first->file, second->file) == 0 ||
           (str_equal(path_name(str_of(first->file)), path_name(str_of(second->file))) &&
            file_is_same(first->file, second->file));
}

static bool is_same_line(const Position *first, const Position *second) {
    return first->line == second->line && is_same_file(first, second);
}

/* 0 unless two chains of inlined calls agree in every line. The other may go further, as the
 * function may itself have been inlined. Columns only break ties: compilers differ in them. */
static unsigned fit_of_calls(const Listing *listing, uint32_t caller, const Listing *other,
                             uint32_t other_caller) {
    const Position *own = strata_listing_position(listing, caller);
    const Position *theirs = strata_listing_position(other, other_caller);
    unsigned fit = 1;
    for (; own; own = strata_listing_position(listing, own->caller),
                theirs = strata_listing_position(other, theirs->caller)) {
        if (!theirs || !is_same_line(own, theirs)) return 0;
        fit += own->column == theirs->column;
    }
    return fit + !theirs;
}

/* Whether a listing has another loop from the same line. */
static bool shares_its_line(const Listing *listing, const Position *statement) {
    for (size_t i = 0; i < listing->loops.count; i++) {
        const Position *at = strata_listing_position(listing, listing->loops.items[i].statement);
        if (at && is_same_line(at, statement) && at->column != statement->column) return true;
    }
    return false;
}

static unsigned fit_of(const Listing *listing, const Position *statement, const Listing *other,
                       const Position *theirs) {
    if (!theirs || !is_same_line(statement, theirs) ||
        (statement->column != theirs->column &&
         (shares_its_line(listing, statement) || shares_its_line(other, theirs))))
        return 0;
    unsigned fit = fit_of_calls(listing, statement->caller, other, theirs->caller);
    return fit ? fit + str_equal(str_of(statement->function), str_of(theirs->function)) : 0;
}

/* The last line of the statement's own function that the loop has code from. */
static uint32_t last_line_of(const Listing *listing, const SourceLoop *loop) {
    const Position *statement = &listing->positions.items[loop->statement];
    const Loop *main = &listing->loops.items[loop->main];
    uint32_t last = statement->line;
    for (uint32_t i = main->first_line; i <= main->last_line; i++) {
        const Position *at = strata_listing_position(listing, listing->lines.items[i].position);
        while (at && at->caller != statement->caller)
            at = strata_listing_position(listing, at->caller);
        if (at && at->file == statement->file && listing_loop_at(listing, i) == loop->main)
            last = MAX(last, at->line);
    }
    return last;
}

/* Whether a position of another build is in the loop's text, or in a call that is made there. */
static bool is_in_body(const Listing *listing, const Position *statement, uint32_t last_line,
                       const Listing *other, uint32_t position) {
    for (const Position *at; (at = strata_listing_position(other, position)); position = at->caller)
        if (at->line >= statement->line && at->line <= last_line && is_same_file(at, statement) &&
            fit_of_calls(listing, statement->caller, other, at->caller))
            return true;
    return false;
}

/* Looks at what is left where no loop is. A short loop may be vectorised and then unrolled. */
static void judge_remains(const Listing *listing, const SourceLoop *loop, const Listing *other,
                          LoopJudgement *judgement) {
    const Position *statement = &listing->positions.items[loop->statement];
    uint32_t last_line = last_line_of(listing, loop), vector_bits = 0;
    for (const Line *line = other->lines.items; line < other->lines.items + other->lines.count;
         line++) {
        if (!line_is_counted(line) ||
            !is_in_body(listing, statement, last_line, other, line->position))
            continue;
        vector_bits = MAX(vector_bits, line->vector_bits);
        const char *callee =
            line->callee == STRATA_NONE ? NULL : other->callees.items[line->callee];
        if (library_kind(callee) == LIBRARY_MEMORY &&
            !listing->loops.items[loop->main].summary->calls)
            *judgement = (LoopJudgement){STRATA_OUTCOME_LIBRARY_CALL, .callee = callee};
    }
    for (size_t i = 0; vector_bits && !judgement->callee && i < other->notes.count; i++) {
        const Note *note = &other->notes.items[i];
        const Position *at = strata_listing_position(other, note->position);
        if (is_success(note) && note->loop == STRATA_NONE && at && is_same_line(at, statement))
            *judgement = (LoopJudgement){STRATA_OUTCOME_VECTORIZED, .vector_bits = vector_bits,
                                         .remark = note->text};
    }
}

bool judge_own_loop(const Listing *listing, const SourceLoop *loop, LoopJudgement *judgement) {
    const Loop *main = &listing->loops.items[loop->main];
    const Note *remark = find_verdict(listing, loop->main);
    if (loop_is_vector(main) && main->parent != STRATA_NONE) {
        /* gcc can vectorise a loop across the iterations of the one around it. */
        const Note *outer = find_verdict(listing, main->parent);
        if (is_success(outer) && !is_success(remark)) remark = outer;
    }
    *judgement =
        (LoopJudgement){STRATA_OUTCOME_SCALAR, loop, .remark = remark ? remark->text : NULL};
    if (!loop_is_vector(main)) {
        /* This may be only the scalar version of a vector body that was then unrolled. */
        LoopJudgement rest = {0};
        if (loop->has_vector_body && loop->statement != STRATA_NONE)
            judge_remains(listing, loop, listing, &rest);
        if (rest.outcome == STRATA_OUTCOME_VECTORIZED) *judgement = rest;
        return true;
    }
    loop_kind_of_blocks(listing, loop->main, NULL, &judgement->vector_bits);
    judgement->scalable = main->summary->scalable;
    return judge_vector_loop(listing, loop->main, remark && !is_success(remark), judgement);
}

bool judge_counterpart(const Listing *listing, const SourceLoop *loop, const SourceLoops *others,
                       LoopJudgement *judgement) {
    const Listing *other = others->listing;
    const Position *statement = &listing->positions.items[loop->statement];
    *judgement = (LoopJudgement){.outcome = STRATA_OUTCOME_GONE};
    unsigned best = 0;
    for (size_t i = 0; i < others->all.count; i++) {
        const SourceLoop *candidate = &others->all.items[i];
        unsigned fit =
            fit_of(listing, statement, other, strata_listing_position(other, candidate->statement));
        /* Of copies that can't be told apart, all must be vectorised. */
        if (!fit || fit < best || (fit == best && judgement->outcome != STRATA_OUTCOME_VECTORIZED))
            continue;
        best = fit;
        if (!judge_own_loop(other, candidate, judgement)) return false;
    }
    if (!best) judge_remains(listing, loop, other, judgement);
    return true;
}
