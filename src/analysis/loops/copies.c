/* A place in a loop statement means each copy of that. A place elsewhere, as in a function that was
 * inlined into the loop or in a file that can't be read, is looked for in the loops' code. */
#include "analysis/loops/copies.h"

#include "base/text/path.h"

static const Position *place_of(const StatementCopies *copies, const Remark *remark) {
    return strata_listing_position(copies->loops->listing, remark->note.position);
}

/* Finds for each loop statement the first instruction, and the first that does vector work, that
 * came from it and is in none of its machine loops. That is where a loop went that was unrolled. */
static void find_loose_lines(StatementCopies *copies) {
    const FunctionLoops *loops = copies->loops;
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
                    map_insert(&copies->lines_of_scopes, 2ULL * scope + is_vector, &added);
                copies->failed |= !first;
                if (first && added) first->number = i;
            }
        }
    }
}

void statement_copies_init(StatementCopies *copies, FunctionLoops *loops) {
    *copies = (StatementCopies){.loops = loops};
    find_loose_lines(copies);
}

void statement_copies_deinit(StatementCopies *copies) {
    array_deinit(&copies->all);
    map_deinit(&copies->lines_of_scopes);
}

static uint32_t loose_line(const StatementCopies *copies, uint32_t scope, bool is_vector) {
    const MapValue *first = map_find(&copies->lines_of_scopes, 2ULL * scope + is_vector);
    return first ? (uint32_t)first->number : STRATA_NONE;
}

static void add_copy(StatementCopies *copies, uint32_t scope) {
    for (size_t i = 0; i < copies->all.count; i++)
        if (copies->all.items[i].scope == scope) return;
    if (scope == STRATA_NONE) return;
    StatementCopy copy = {scope, loose_line(copies, scope, false), loose_line(copies, scope, true)};
    copies->failed |= !array_push(&copies->all, copy);
}

static bool are_of_one_file(const Position *a, const Position *b) {
    return a->file == b->file || str_equal(path_name(str_of(a->file)), path_name(str_of(b->file)));
}

static bool positions_agree(const Position *a, const Position *b) {
    return a->line == b->line && (a->column == b->column || !a->column || !b->column) &&
           are_of_one_file(a, b);
}

/* Whether one of a loop's branches or its first block has code from a verdict's place. Those are
 * what compilers know a loop by, when they have no statement for it. */
static bool is_known_by(const StatementCopies *copies, uint32_t loop, const Remark *remark) {
    const FunctionLoops *loops = copies->loops;
    const Listing *listing = loops->listing;
    const Position *place = place_of(copies, remark);
    for (LoopLines own = loop_lines(loops, loop); loop_lines_next(&own);) {
        bool is_at_top =
            remark->facts.claim != CLAIM_VECTORIZED &&
            loops->graph.blocks[own.block].first_line == listing->loops.items[loop].header;
        if (!remark->facts.is_reason && !loop_line_decides(&own) && !is_at_top) continue;
        for (uint32_t at = line_known_position(listing, own.line); at != STRATA_NONE;
             at = listing->positions.items[at].caller)
            if (positions_agree(&listing->positions.items[at], place) &&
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
static void find_copies_by_code(StatementCopies *copies, const Remark *remark,
                                bool only_unwritten) {
    const FunctionLoops *loops = copies->loops;
    bool wants_nest = remark->facts.claim == CLAIM_NEST_NOT_VECTORIZED;
    for (int is_nest = wants_nest; is_nest <= !remark->facts.is_of_innermost && !copies->all.count;
         is_nest++) {
        for (uint32_t i = loops->first; i < loops->end; i++) {
            uint32_t scope = details_of(loops, i)->scope;
            if (scope == STRATA_NONE || loops->listing->loops.items[i].innermost == is_nest ||
                (only_unwritten && scope_is_loop_statement(&loops->scopes->all.items[scope])))
                continue;
            if (is_known_by(copies, i, remark)) add_copy(copies, scope);
        }
    }
}

/* The loop that is meant by a place in a scope. gcc knows a loop with several exits by its first
 * statement, which may be the start of an inner loop. */
static uint32_t loop_meant(const StatementCopies *copies, uint32_t scope, const Remark *remark) {
    ScopeTree *tree = copies->loops->scopes;
    const Position *place = place_of(copies, remark);
    SourcePlace at = source_place(place->line, place->column);
    scope = scope_enclosing_loop(tree, scope);
    if (scope == STRATA_NONE) return scope;
    const LoopStatement *statement = tree->all.items[scope].statement;
    bool is_setup = scope_is_of(tree, scope, statement, place) && at > statement->start &&
                    at <= statement->setup_last;
    bool is_too_deep = remark->facts.claim == CLAIM_NEST_NOT_VECTORIZED &&
                       first_loop_of_scope(copies->loops, scope) != STRATA_NONE &&
                       !is_outer(copies->loops, scope);
    uint32_t outer = scope_enclosing_loop(tree, tree->all.items[scope].parent);
    return is_too_deep || (is_setup && outer != STRATA_NONE) ? outer : scope;
}

/* A macro may have a loop in it, so a verdict at its name is about the loop around it only if the
 * code shows that, or if it is a refusal of gcc's, which may name any loop's first statement. */
static void find_copies_of_macro(StatementCopies *copies, const Remark *remark,
                                 const LoopStatement *macro) {
    ScopeTree *tree = copies->loops->scopes;
    uint32_t only =
        remark->facts.has_callers ? scope_of_position(tree, remark->note.position) : STRATA_NONE;
    for (uint32_t i = 0; i < tree->all.count; i++)
        if ((only == STRATA_NONE || i == only) &&
            scope_is_of(tree, i, macro, place_of(copies, remark)) &&
            first_loop_of_scope(copies->loops, i) != STRATA_NONE)
            add_copy(copies, i);
    if (!copies->all.count) find_copies_by_code(copies, remark, false);
}

void statement_copies_find(StatementCopies *copies, const Remark *remark) {
    ScopeTree *tree = copies->loops->scopes;
    const Position *place = place_of(copies, remark);
    copies->all.count = 0;
    if (!place || place->line == 0) return;
    const LoopStatement *macro = scope_call_at(tree, place);
    bool may_be_first_statement =
        !remark->facts.is_of_innermost && remark->facts.claim != CLAIM_VECTORIZED;
    if (macro) find_copies_of_macro(copies, remark, macro);
    if (macro && (copies->all.count || !may_be_first_statement)) return;
    const LoopStatement *statement = scope_loop_statement_at(tree, place);
    if (!statement || (!statement_head_holds(statement, place->line, place->column) &&
                       source_place(place->line, place->column) != statement->start))
        find_copies_by_code(copies, remark, statement != NULL);
    if (copies->all.count) return;
    if (remark->facts.has_callers)
        add_copy(copies,
                 loop_meant(copies, scope_of_position(tree, remark->note.position), remark));
    for (uint32_t i = 0; statement && !remark->facts.has_callers && i < tree->all.count; i++)
        if (scope_is_of(tree, i, statement, place)) add_copy(copies, loop_meant(copies, i, remark));
}

/* The function of the first line with code from a place on, if that is near; or NULL. */
static const char *function_at(const FunctionLoops *loops, const Position *place) {
    enum { NEAR = 24 };
    const Listing *listing = loops->listing;
    const Position *next = NULL;
    for (uint32_t i = loops->function->first_line; i < loops->function->code_end; i++) {
        const Position *at = strata_listing_position(listing, listing->lines.items[i].position);
        for (; at && at->caller != STRATA_NONE; at = strata_listing_position(listing, at->caller))
            if (at->line >= place->line && at->line - place->line <= NEAR &&
                (!next || at->line < next->line) && are_of_one_file(at, place))
                next = at;
    }
    return next ? next->function : NULL;
}

static bool has_code_from_function(const FunctionLoops *loops, uint32_t loop,
                                   const char *function) {
    const Listing *listing = loops->listing;
    uint32_t outside = listing->positions.items[listing->loops.items[loop].statement].caller;
    for (LoopLines own = loop_lines(loops, loop); loop_lines_next(&own);)
        for (uint32_t at = own.line->position; at != STRATA_NONE && at != outside;
             at = listing->positions.items[at].caller)
            if (listing->positions.items[at].function == function) return true;
    return false;
}

void statement_copies_find_by_function(StatementCopies *copies, const Remark *remark) {
    const FunctionLoops *loops = copies->loops;
    const Position *place = place_of(copies, remark);
    const char *function = place ? function_at(loops, place) : NULL;
    bool wants_nest = remark->facts.claim == CLAIM_NEST_NOT_VECTORIZED;
    copies->all.count = 0;
    for (uint32_t i = loops->first; function && i < loops->end; i++) {
        const Loop *loop = &loops->listing->loops.items[i];
        if (loop->role == STRATA_ROLE_PLAIN && loop->innermost != wants_nest &&
            loop->statement != STRATA_NONE && !details_of(loops, i)->has_remark &&
            has_code_from_function(loops, i, function))
            add_copy(copies, details_of(loops, i)->scope);
    }
}
