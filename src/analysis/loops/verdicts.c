/* Gives each of the vectoriser's verdicts to the loop that it is about.
 *
 * A verdict names a place in the source, and a place may have several inlined copies. Unless the
 * verdict has their callers too, the code must tell: success goes with vector code. Where that
 * leaves verdicts that differ, the loop is told so, and is not given one by guess. */
#include "analysis/loops/function.h"
#include "analysis/loops/loops.h"
#include "base/hash.h"
#include "base/path.h"
#include "listing/remarks.h"

#define UNTOLD "the compiler does not say which copy of this loop each of these is about:"

typedef ARRAY(uint32_t) Indexes;

/* One inlined copy of a loop statement, which may have no machine loop left. */
typedef struct {
    uint32_t scope;
    uint32_t first_line, first_vector_line; /* of its code outside its loops, or STRATA_NONE */
} LoopCopy;

/* The verdicts that name one place, and the copies that they may be about. */
typedef struct {
    FunctionLoops *loops;
    const Remark *remarks;
    size_t remark_end;
    ARRAY(LoopCopy) copies;
    Indexes successes, refusals; /* of remarks */
    Map lines_of_scopes;         /* see find_loose_lines */
    Map placed;                  /* hashes of a wording with where it stands; remarks that stand */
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

static const Position *position_of(const VerdictPlacer *placer, const Remark *remark) {
    return strata_listing_position(placer->loops->listing, remark->note.position);
}

/* ---- Notes ---- */

static void add_note(VerdictPlacer *placer, Note note, uint32_t line, uint32_t loop) {
    note.line = line;
    note.loop = loop;
    uint64_t place = line == STRATA_NONE ? note.position : (uint64_t)1 << 32 | line;
    if (note.text && is_new(placer, hash_combine(remark_wording_key(str_of(note.text)), place)))
        placer->failed |= !array_push(&placer->loops->listing->notes, note);
}

static void add_to_loop(VerdictPlacer *placer, Note note, uint32_t loop) {
    add_note(placer, note, placer->loops->listing->loops.items[loop].header, loop);
}

/* Puts a verdict and its details at a line. */
static void add_verdict(VerdictPlacer *placer, uint32_t index, uint32_t line, uint32_t loop) {
    is_new(placer, index);
    add_note(placer, placer->remarks[index].note, line, loop);
    while (++index < placer->remark_end && placer->remarks[index].facts.claim >= CLAIM_DETAIL)
        if (placer->remarks[index].facts.claim == CLAIM_DETAIL)
            add_note(placer, placer->remarks[index].note, line, loop);
}

/* gcc may vectorise a remainder too. If that is still a loop, it gets that remark. */
static void add_to_remainder(VerdictPlacer *placer, uint32_t index, uint32_t body) {
    const FunctionLoops *loops = placer->loops;
    const Loop *all = loops->listing->loops.items;
    while (++index < placer->remark_end && placer->remarks[index].facts.claim == CLAIM_DETAIL) {
    }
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

static bool fits_width(const VerdictPlacer *placer, uint32_t index, uint32_t bits) {
    return bits == 0 || placer->remarks[index].facts.vector_bits == bits;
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

/* Gives a loop one of some verdicts, if all that fit its width say the same. */
static void give(VerdictPlacer *placer, const Indexes *verdicts, uint32_t loop) {
    uint32_t bits = details_of(placer->loops, loop)->vector_bits, chosen = STRATA_NONE;
    bool any_fits = false, agree = true;
    for (size_t i = 0; i < verdicts->count; i++)
        any_fits |= fits_width(placer, verdicts->items[i], bits);
    for (size_t i = 0; i < verdicts->count; i++) {
        if (any_fits && !fits_width(placer, verdicts->items[i], bits)) continue;
        if (chosen == STRATA_NONE) chosen = verdicts->items[i];
        agree &= wording_of(placer, chosen) == wording_of(placer, verdicts->items[i]);
    }
    if (!agree) {
        add_untold(placer, verdicts, loop);
        return;
    }
    for (size_t i = 0; i < verdicts->count; i++)
        if (wording_of(placer, chosen) == wording_of(placer, verdicts->items[i]))
            is_new(placer, verdicts->items[i]);
    add_verdict(placer, chosen, placer->loops->listing->loops.items[loop].header, loop);
    add_to_remainder(placer, chosen, loop);
}

/* ---- The copies that a place may mean ---- */

/* Finds for each loop statement the first instruction, and the first that does vector work, that
 * came from it and is in none of its machine loops. That is where a loop went that was unrolled. */
static void find_loose_lines(VerdictPlacer *placer) {
    const FunctionLoops *loops = placer->loops;
    const Listing *listing = loops->listing;
    for (const Block *block = loops->graph.blocks + loops->graph.first;
         block < loops->graph.blocks + loops->graph.end; block++) {
        for (uint32_t i = block->first_line; i < block_end(block); i++) {
            const Line *line = &listing->lines.items[i];
            uint32_t position = line_known_position(listing, line);
            uint32_t scope =
                scope_enclosing_loop(loops->scopes, scope_of_position(loops->scopes, position));
            if (scope == STRATA_NONE ||
                (block->loop != STRATA_NONE && details_of(loops, block->loop)->scope == scope))
                continue;
            for (uint64_t is_vector = 0; is_vector <= line_does_vector_work(listing, line);
                 is_vector++) {
                bool added;
                MapValue *first =
                    map_insert(&placer->lines_of_scopes, 2ULL * scope + is_vector, &added);
                placer->failed |= !first;
                if (first && added) first->number = i;
            }
        }
    }
}

static uint32_t loose_line(const VerdictPlacer *placer, uint32_t scope, bool is_vector) {
    const MapValue *first = map_find(&placer->lines_of_scopes, 2ULL * scope + is_vector);
    return first ? (uint32_t)first->number : STRATA_NONE;
}

static void add_copy(VerdictPlacer *placer, uint32_t scope) {
    for (size_t i = 0; i < placer->copies.count; i++)
        if (placer->copies.items[i].scope == scope) return;
    if (scope == STRATA_NONE) return;
    LoopCopy copy = {scope, loose_line(placer, scope, false), loose_line(placer, scope, true)};
    placer->failed |= !array_push(&placer->copies, copy);
}

static bool is_same_place(const Position *a, const Position *b) {
    return a->line == b->line && (a->column == b->column || !a->column || !b->column) &&
           (a->file == b->file ||
            str_equal(path_name(str_of(a->file)), path_name(str_of(b->file))));
}

/* Whether one of a loop's branches or its first block has code from a verdict's place. Those are
 * what compilers know a loop by, when they have no statement for it. */
static bool is_known_by(const VerdictPlacer *placer, uint32_t loop, const Remark *remark) {
    const FunctionLoops *loops = placer->loops;
    const Listing *listing = loops->listing;
    const Position *place = position_of(placer, remark);
    for (OwnLines own = own_lines(loops, loop); own_lines_next(&own);) {
        if (!own_line_decides(&own) &&
            loops->graph.blocks[own.block].first_line != listing->loops.items[loop].header)
            continue;
        for (uint32_t at = line_known_position(listing, own.line); at != STRATA_NONE;
             at = listing->positions.items[at].caller)
            if (is_same_place(&listing->positions.items[at], place) &&
                (!remark->facts.has_callers ||
                 scope_of_position(loops->scopes, at) ==
                     scope_of_position(loops->scopes, remark->note.position)))
                return true;
    }
    return false;
}

static bool is_outer(const FunctionLoops *loops, uint32_t scope) {
    for (uint32_t at = first_loop_of_scope(loops, scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope)
        if (!loops->listing->loops.items[at].innermost) return true;
    return false;
}

/* `only_unwritten` passes over the loops that have a loop statement. An outer loop has the branch
 * that guards an inner one, so it is a match only if no innermost loop is. */
static void find_copies_by_code(VerdictPlacer *placer, const Remark *remark, bool only_unwritten) {
    const FunctionLoops *loops = placer->loops;
    bool wants_nest = remark->facts.claim == CLAIM_NEST_NOT_VECTORIZED;
    for (int is_nest = wants_nest; is_nest <= 1 && !placer->copies.count; is_nest++) {
        for (uint32_t i = loops->first; i < loops->end; i++) {
            uint32_t scope = details_of(loops, i)->scope;
            if (scope == STRATA_NONE || loops->listing->loops.items[i].innermost == is_nest ||
                (only_unwritten && scope_is_loop_statement(&loops->scopes->all.items[scope])))
                continue;
            if (is_known_by(placer, i, remark)) add_copy(placer, scope);
        }
    }
}

/* The loop that is meant by a place in a scope. gcc knows a loop with several exits by its first
 * statement, which may be the start of an inner loop. */
static uint32_t loop_meant(const VerdictPlacer *placer, uint32_t scope, const Remark *remark) {
    ScopeTree *tree = placer->loops->scopes;
    const Position *place = position_of(placer, remark);
    SourcePlace at = source_place(place->line, place->column);
    scope = scope_enclosing_loop(tree, scope);
    if (scope == STRATA_NONE) return scope;
    const LoopStatement *statement = tree->all.items[scope].statement;
    bool is_setup = scope_is_of(tree, scope, statement, place) && at > statement->start &&
                    at <= statement->setup_last;
    bool is_too_deep = remark->facts.claim == CLAIM_NEST_NOT_VECTORIZED &&
                       first_loop_of_scope(placer->loops, scope) != STRATA_NONE &&
                       !is_outer(placer->loops, scope);
    uint32_t outer = scope_enclosing_loop(tree, tree->all.items[scope].parent);
    return is_too_deep || (is_setup && outer != STRATA_NONE) ? outer : scope;
}

static void find_copies(VerdictPlacer *placer, const Remark *remark) {
    ScopeTree *tree = placer->loops->scopes;
    const Position *place = position_of(placer, remark);
    placer->copies.count = 0;
    if (!place || place->line == 0) return;
    const LoopStatement *statement = scope_loop_statement_at(tree, place);
    if (!statement || (!statement_head_holds(statement, place->line, place->column) &&
                       source_place(place->line, place->column) != statement->start))
        find_copies_by_code(placer, remark, statement != NULL);
    if (placer->copies.count) return;
    if (remark->facts.has_callers)
        add_copy(placer,
                 loop_meant(placer, scope_of_position(tree, remark->note.position), remark));
    for (uint32_t i = 0; statement && !remark->facts.has_callers && i < tree->all.count; i++)
        if (scope_is_of(tree, i, statement, place)) add_copy(placer, loop_meant(placer, i, remark));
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
    for (size_t i = 0; i < placer->copies.count; i++) {
        const LoopCopy *copy = &placer->copies.items[i];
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
static void judge_vector_body(VerdictPlacer *placer, const LoopCopy *copy, CopyCounts counts,
                              uint32_t loop) {
    const FunctionLoops *loops = placer->loops;
    if (placer->successes.count == 0) give(placer, &placer->refusals, loop);
    else if (placer->refusals.count == 0 || counts.vector_bodies <= placer->successes.count ||
             has_role(loops, copy->scope, STRATA_ROLE_REMAINDER) ||
             has_role(loops, copy->scope, STRATA_ROLE_SCALAR_VERSION))
        give(placer, &placer->successes, loop);
    else give_both(placer, loop);
}

/* A scalar loop may still be what a compiler calls vectorised, as gcc's sum in order is. Or it may
 * be all that is left of a loop whose vector body was unrolled, and then it has no verdict. */
static void judge_scalar(VerdictPlacer *placer, const LoopCopy *copy, CopyCounts counts,
                         uint32_t loop) {
    bool has_spare_success = placer->successes.count > counts.vector_bodies;
    bool has_vector_code = details_of(placer->loops, loop)->has_vector_code;
    if (!has_spare_success) {
        if (placer->refusals.count) give(placer, &placer->refusals, loop);
    } else if (placer->refusals.count) {
        bool may_be_vectorized = has_vector_code || copy->first_vector_line != STRATA_NONE;
        if (may_be_vectorized && placer->refusals.count < counts.plain) give_both(placer, loop);
        else give(placer, &placer->refusals, loop);
    } else if (has_vector_code || (!counts.unrolled && placer->copies.count == 1)) {
        give(placer, &placer->successes, loop);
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

static void judge_copy(VerdictPlacer *placer, const LoopCopy *copy, CopyCounts counts) {
    const FunctionLoops *loops = placer->loops;
    for (uint32_t at = first_loop_of_scope(loops, copy->scope); at != STRATA_NONE;
         at = details_of(loops, at)->next_of_scope) {
        strata_loop_role role = loops->listing->loops.items[at].role;
        /* A compiler may have split the loop by a condition, and vectorised only one half. */
        bool is_other_half = role == STRATA_ROLE_SCALAR_VERSION && placer->copies.count == 1 &&
                             has_one_version(loops, copy->scope);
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
    if (map_find(&placer->placed, index) || !remark->note.text) return;
    bool is_success = remark->facts.claim == CLAIM_VECTORIZED;
    uint32_t line = STRATA_NONE;
    size_t count = 0;
    for (size_t i = 0; i < placer->copies.count; i++) {
        const LoopCopy *copy = &placer->copies.items[i];
        uint32_t first = is_success ? copy->first_vector_line : copy->first_line;
        if (first == STRATA_NONE || has_role(placer->loops, copy->scope, STRATA_ROLE_VECTOR_BODY))
            continue;
        line = first;
        count++;
    }
    add_verdict(placer, index, count == 1 ? line : STRATA_NONE, STRATA_NONE);
}

/* Verdicts with one key are about the same copies. */
static uint64_t key_of_copies(const VerdictPlacer *placer) {
    uint64_t key = 0;
    for (size_t i = 0; i < placer->copies.count; i++)
        key = hash_combine(key, placer->copies.items[i].scope);
    return key;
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
    find_copies(placer, &placer->remarks[first]);
    if (placer->failed) return;
    CopyCounts counts = count_copies(placer);
    for (size_t i = 0; i < placer->copies.count; i++)
        judge_copy(placer, &placer->copies.items[i], counts);
    for (size_t i = 0; i < placer->successes.count; i++)
        place_leftover(placer, placer->successes.items[i]);
    for (size_t i = 0; i < placer->refusals.count; i++)
        place_leftover(placer, placer->refusals.items[i]);
}

bool place_verdicts(FunctionLoops *loops, size_t first, size_t end) {
    if (first == end) return true;
    VerdictPlacer placer = {loops, loops->listing->remarks.items, .remark_end = end};
    uint64_t *keys = calloc(end - first, sizeof *keys);
    placer.failed = !keys;
    find_loose_lines(&placer);
    for (size_t i = first; i < end && !placer.failed; i++) {
        if (!is_verdict(&placer.remarks[i])) continue;
        find_copies(&placer, &placer.remarks[i]);
        keys[i - first] = key_of_copies(&placer) | 1ULL << 63;
    }
    for (size_t i = first; i < end && !placer.failed; i++)
        if (keys[i - first]) place_group(&placer, keys + (i - first), i);
    free(keys);
    array_deinit(&placer.copies);
    array_deinit(&placer.successes);
    array_deinit(&placer.refusals);
    map_deinit(&placer.lines_of_scopes);
    map_deinit(&placer.placed);
    return !placer.failed;
}
