/* Finds the statement that each machine loop was made of.
 *
 * A cycle in the code is a cycle in the source, so the statement is the innermost loop around all
 * that the cycle runs. But compilers move instructions about and give some the line of a neighbour,
 * so for most instructions a majority is enough. Branches stay where they were written, and every
 * one of them counts: an outer loop may have nothing of its own but the branch that repeats it. */
#include "analysis/loops/function.h"
#include "analysis/loops/loops.h"

/* One loop's instructions, counted into the scopes that they came from. */
typedef struct {
    FunctionLoops *loops;
    ScopeTree *tree;
    uint32_t loop;
    bool takes_any_line; /* no instruction has a line at each step of its chain */
    uint32_t total;      /* of the instructions that have a vote */
    uint32_t majority;   /* the innermost scope that has more than half of them */
    uint32_t span;       /* the innermost around that one, its branches and its inner loops */
} Poll;

static SourceScope *scope_at(const Poll *poll, uint32_t scope) {
    return &poll->tree->all.items[scope];
}

static uint32_t votes_for(const Poll *poll, uint32_t scope) {
    return scope_at(poll, scope)->voter == poll->loop ? scope_at(poll, scope)->votes : 0;
}

/* LLVM gives line 0 to what it merges from two places, which are likely both in the loop. */
static bool has_every_line(const Listing *listing, uint32_t position) {
    for (; position != STRATA_NONE; position = listing->positions.items[position].caller)
        if (listing->positions.items[position].line == 0) return false;
    return true;
}

/* The next of the loop's own instructions that has a vote, as its position. */
static bool next_position(const Poll *poll, LoopLines *own, uint32_t *position) {
    const Listing *listing = poll->loops->listing;
    while (loop_lines_next(own)) {
        *position = line_known_position(listing, own->line);
        if (*position != STRATA_NONE &&
            (poll->takes_any_line || has_every_line(listing, own->line->position)))
            return true;
    }
    return false;
}

static void count_votes(Poll *poll) {
    uint32_t position;
    for (LoopLines own = loop_lines(poll->loops, poll->loop); next_position(poll, &own, &position);)
        poll->total++;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        for (uint32_t at = scope_of_position(poll->tree, position); at != STRATA_NONE;) {
            SourceScope *scope = scope_at(poll, at);
            scope->votes = votes_for(poll, at) + 1;
            scope->voter = poll->loop;
            if (2 * scope->votes > poll->total &&
                scope->depth > scope_at(poll, poll->majority)->depth)
                poll->majority = at;
            at = scope->parent;
        }
    }
}

/* Where a branch's scope meets the majority's. gcc sometimes leaves an instruction out of the range
 * of the inlined call that its line is from, so a statement is enough, whatever its callers. */
static uint32_t meet_majority(const Poll *poll, uint32_t scope) {
    uint32_t loop = scope_enclosing_loop(poll->tree, scope);
    uint32_t around = scope_around_both(poll->tree, scope, poll->majority);
    for (uint32_t at = poll->majority; loop != STRATA_NONE && at != around;
         at = scope_at(poll, at)->parent)
        if (scope_at(poll, at)->statement == scope_at(poll, loop)->statement) return at;
    return around;
}

/* Whether a loop statement or unread source, which may have one, is around a scope. */
static bool may_be_in_loop(const Poll *poll, uint32_t scope) {
    for (; scope != STRATA_NONE; scope = scope_at(poll, scope)->parent) {
        const SourceScope *at = scope_at(poll, scope);
        if (scope_is_loop_statement(at) || at->kind == SCOPE_UNREAD) return true;
    }
    return false;
}

/* A branch from outside every loop statement has the wrong line. But if they are many, and go round
 * inner loops, they are those of a `goto` or a tail call. */
static bool forgives_strays(const Poll *poll) {
    if (!may_be_in_loop(poll, poll->majority)) return false;
    if (details_of(poll->loops, poll->loop)->first_child == STRATA_NONE) return true;
    uint32_t position, branches = 0, strays = 0;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        if (!loop_line_decides(&own)) continue;
        branches++;
        strays +=
            !may_be_in_loop(poll, meet_majority(poll, scope_of_position(poll->tree, position)));
    }
    return strays < branches / 6;
}

static void find_span(Poll *poll) {
    const LoopDetails *details = details_of(poll->loops, poll->loop);
    bool forgives = forgives_strays(poll);
    poll->span = poll->majority;
    uint32_t position;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        if (!loop_line_decides(&own)) continue;
        uint32_t met = meet_majority(poll, scope_of_position(poll->tree, position));
        if (!forgives || may_be_in_loop(poll, met))
            poll->span = scope_around_both(poll->tree, poll->span, met);
    }
    for (uint32_t child = details->first_child; child != STRATA_NONE;
         child = details_of(poll->loops, child)->next_child)
        if (details_of(poll->loops, child)->scope != STRATA_NONE)
            poll->span = scope_around_both(
                poll->tree, poll->span, meet_majority(poll, details_of(poll->loops, child)->scope));
}

static Poll take_poll(FunctionLoops *loops, uint32_t loop) {
    Poll poll = {loops, loops->scopes, loop, .majority = ROOT_SCOPE};
    count_votes(&poll);
    poll.takes_any_line = poll.total == 0;
    if (poll.takes_any_line) count_votes(&poll);
    find_span(&poll);
    return poll;
}

/* The step of a chain that is in a scope's own function, and not in a call from there; or NULL. */
static const Position *step_in(const Poll *poll, uint32_t position, uint32_t scope) {
    while (scope_at(poll, scope)->kind != SCOPE_FUNCTION) scope = scope_at(poll, scope)->parent;
    const Listing *listing = poll->loops->listing;
    for (; position != STRATA_NONE; position = listing->positions.items[position].caller) {
        uint32_t at = scope_of_position(poll->tree, position);
        while (scope_at(poll, at)->kind != SCOPE_FUNCTION) at = scope_at(poll, at)->parent;
        if (at == scope) return &listing->positions.items[position];
    }
    return NULL;
}

/* Whether the loop has code from the head of a statement. For a macro that must be a branch, and
 * not of an inlined call, since a function's call looks just the same. */
static bool runs_head_of(const Poll *poll, uint32_t scope) {
    const LoopStatement *statement = scope_at(poll, scope)->statement;
    bool is_macro = !statement_is_loop(statement);
    uint32_t position;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        if (is_macro && !loop_line_decides(&own)) continue;
        const Position *step = step_in(poll, position, scope);
        if (step && statement_head_holds(statement, step->line, step->column) &&
            (!is_macro || step == &poll->loops->listing->positions.items[position]))
            return true;
    }
    return false;
}

/* Whether a scope has so much of the loop that the rest can be put down to wrong lines. Most of a
 * Rust `for` may be its iterator's code, and LLVM's chains of calls are exact, so there it takes
 * all. */
static bool has_nearly_all(const Poll *poll, uint32_t scope) {
    const Position *sample =
        strata_listing_position(poll->loops->listing, scope_at(poll, scope)->sample);
    if (sample && str_ends_with(str_of(sample->file), ".rs"))
        return votes_for(poll, scope) == poll->total;
    return 4 * (uint64_t)votes_for(poll, scope) >= 3 * (uint64_t)poll->total;
}

static void keep_earlier(const Position **first, const Position *other) {
    if (other && other->line && (!*first || other->line < (*first)->line)) *first = other;
}

/* The loop's first line in a scope's function. A line above its first branch and its inner loops is
 * believed only if a good part of the code is from there, as in a `do`: a few instructions are
 * often from a declaration. */
static const Position *first_line_in(const Poll *poll, uint32_t scope) {
    const Position *first = NULL, *first_control = NULL;
    uint32_t position, above = 0;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        if (!scope_holds(poll->tree, scope, scope_of_position(poll->tree, position))) continue;
        keep_earlier(&first, step_in(poll, position, scope));
        if (loop_line_decides(&own)) keep_earlier(&first_control, step_in(poll, position, scope));
    }
    for (uint32_t child = details_of(poll->loops, poll->loop)->first_child; child != STRATA_NONE;
         child = details_of(poll->loops, child)->next_child) {
        uint32_t inner = details_of(poll->loops, child)->scope;
        if (inner != STRATA_NONE && scope_holds(poll->tree, scope, inner))
            keep_earlier(&first_control, step_in(poll, scope_at(poll, inner)->sample, scope));
    }
    if (!first || !first_control) return first ? first : first_control;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        const Position *step = step_in(poll, position, scope);
        above += step && step->line && step->line < first_control->line;
    }
    return 4 * (uint64_t)above > poll->total ? first : first_control;
}

/* A scope for a loop that has no statement, in the innermost function that has nearly all of it. */
static uint32_t add_unwritten(const Poll *poll) {
    uint32_t scope = poll->span;
    while (scope != ROOT_SCOPE && !has_nearly_all(poll, scope))
        scope = scope_at(poll, scope)->parent;
    while (scope_at(poll, scope)->kind == SCOPE_UNWRITTEN) scope = scope_at(poll, scope)->parent;
    const Position *first = first_line_in(poll, scope);
    if (!first) return STRATA_NONE;
    uint32_t position = (uint32_t)(first - poll->loops->listing->positions.items);
    return scope_add_unwritten(poll->tree, scope_of_position(poll->tree, position), position);
}

/* The innermost macro that steers the loop, below `limit`; or STRATA_NONE. */
static uint32_t find_macro(const Poll *poll, uint32_t limit) {
    for (uint32_t at = poll->span; at != limit && at != STRATA_NONE;
         at = scope_at(poll, at)->parent)
        if (scope_at(poll, at)->statement && !scope_is_loop_statement(scope_at(poll, at)) &&
            runs_head_of(poll, at))
            return at;
    return STRATA_NONE;
}

/* The innermost macro with a body around most of the loop, below `limit`; or STRATA_NONE. A vector
 * loop of gcc's may have nothing from the macro itself. */
static uint32_t find_macro_block(const Poll *poll, uint32_t limit) {
    for (uint32_t at = poll->majority; at != limit && at != STRATA_NONE;
         at = scope_at(poll, at)->parent) {
        const LoopStatement *statement = scope_at(poll, at)->statement;
        if (statement && statement->kind == STATEMENT_MACRO_BLOCK &&
            (loop_is_vector(&poll->loops->listing->loops.items[poll->loop]) ||
             runs_head_of(poll, at)))
            return at;
    }
    return STRATA_NONE;
}

/* gcc gives much of what it makes for a vector loop no line, so an outer loop may have nothing that
 * is from its own statement. Then it is the next one out from those of its inner loops. */
static uint32_t statement_around_inner_loops(const Poll *poll) {
    uint32_t around = STRATA_NONE;
    for (uint32_t child = details_of(poll->loops, poll->loop)->first_child; child != STRATA_NONE;
         child = details_of(poll->loops, child)->next_child) {
        uint32_t inner = details_of(poll->loops, child)->scope;
        if (inner == STRATA_NONE) continue;
        inner = scope_at(poll, inner)->parent;
        around = around == STRATA_NONE ? inner : scope_around_both(poll->tree, around, inner);
    }
    return scope_enclosing_loop(poll->tree, around);
}

static uint32_t choose_scope(const Poll *poll) {
    if (poll->total == 0) return STRATA_NONE;
    for (uint32_t at = poll->span; at != STRATA_NONE; at = scope_at(poll, at)->parent) {
        const SourceScope *scope = scope_at(poll, at);
        if (scope_is_loop_statement(scope)) return at;
        if (scope->kind == SCOPE_UNREAD && has_nearly_all(poll, at)) return add_unwritten(poll);
        if (scope->statement && scope->statement->kind == STATEMENT_MACRO_BLOCK &&
            runs_head_of(poll, at))
            return at;
    }
    uint32_t scope = find_macro(poll, STRATA_NONE);
    if (scope == STRATA_NONE) scope = find_macro_block(poll, STRATA_NONE);
    if (scope == STRATA_NONE) scope = statement_around_inner_loops(poll);
    return scope == STRATA_NONE ? add_unwritten(poll) : scope;
}

static bool has_inner_loop_of(const Poll *poll, uint32_t scope) {
    for (uint32_t child = details_of(poll->loops, poll->loop)->first_child; child != STRATA_NONE;
         child = details_of(poll->loops, child)->next_child)
        if (details_of(poll->loops, child)->scope == scope) return true;
    return false;
}

/* When gcc interchanges two loops, both have the outer one's condition. The inner is then one block
 * with its work from the inner statement. */
static uint32_t statement_of_work(const Poll *poll) {
    const Block *first =
        &poll->loops->graph.blocks[details_of(poll->loops, poll->loop)->first_block];
    if (block_end(first) <= poll->loops->listing->loops.items[poll->loop].last_line)
        return STRATA_NONE;
    uint32_t position, deepest = STRATA_NONE;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        uint32_t scope = scope_enclosing_loop(poll->tree, scope_of_position(poll->tree, position));
        if (scope != STRATA_NONE && 3 * (uint64_t)votes_for(poll, scope) >= poll->total &&
            (deepest == STRATA_NONE ||
             scope_at(poll, scope)->depth > scope_at(poll, deepest)->depth))
            deepest = scope;
    }
    return deepest;
}

/* The statement inside `scope` that a loop is really of, or STRATA_NONE. */
static uint32_t find_skipped_statement(const Poll *poll, uint32_t scope) {
    bool is_innermost = poll->loops->listing->loops.items[poll->loop].innermost;
    if (!is_innermost && runs_head_of(poll, scope)) return STRATA_NONE;
    uint32_t inner = is_innermost ? statement_of_work(poll) : statement_around_inner_loops(poll);
    bool is_inside =
        inner != STRATA_NONE && inner != scope && scope_holds(poll->tree, scope, inner);
    return is_inside ? inner : STRATA_NONE;
}

/* As the loops are that a compiler makes for an atomic operation, a large copy or an array. */
static bool is_on_one_line(const Poll *poll) {
    const Position *positions = poll->loops->listing->positions.items;
    uint32_t position, line = 0;
    for (LoopLines own = loop_lines(poll->loops, poll->loop);
         next_position(poll, &own, &position);) {
        if (line && positions[position].line != line) return false;
        line = positions[position].line;
    }
    return true;
}

/* A loop inside another of the same statement may be a shorter way round that statement. But if it
 * never tests the statement's condition, it may be a loop of its own that the source does not show
 * as one: a macro's, a call's, a `goto`'s or the compiler's. */
static uint32_t reconsider(const Poll *poll, uint32_t scope) {
    const LoopStatement *statement = scope_at(poll, scope)->statement;
    if (!statement || has_inner_loop_of(poll, scope)) return scope;
    uint32_t skipped = find_skipped_statement(poll, scope);
    if (skipped != STRATA_NONE) return skipped;
    if (runs_head_of(poll, scope)) return scope;
    uint32_t macro = find_macro(poll, scope);
    if (macro == STRATA_NONE) macro = find_macro_block(poll, scope);
    if (macro != STRATA_NONE) return macro;
    bool is_in_one_call = poll->span != scope && votes_for(poll, poll->span) == poll->total;
    bool may_be_goto = statement->kind == STATEMENT_LOOP && statement->has_goto;
    if (!may_be_goto && !is_in_one_call && !is_on_one_line(poll)) return scope;
    uint32_t unwritten = add_unwritten(poll);
    return unwritten == STRATA_NONE ? scope : unwritten;
}

static bool is_inside_same_statement(const FunctionLoops *loops, uint32_t loop) {
    const Loop *all = loops->listing->loops.items;
    uint32_t scope = details_of(loops, loop)->scope;
    for (uint32_t at = all[loop].parent; scope != STRATA_NONE && at != STRATA_NONE;
         at = all[at].parent)
        if (details_of(loops, at)->scope == scope) return true;
    return false;
}

/* For an innermost loop in source that can't be read, its inlined copy and the line of its last
 * branch there; else 0. */
static uint64_t key_of_unread_loop(FunctionLoops *loops, uint32_t loop) {
    Poll poll = {loops, loops->scopes, loop, .takes_any_line = true};
    uint32_t scope = details_of(loops, loop)->scope, position;
    if (scope == STRATA_NONE || !loops->listing->loops.items[loop].innermost ||
        scope_at(&poll, scope)->kind != SCOPE_UNWRITTEN)
        return 0;
    uint32_t parent = scope_at(&poll, scope)->parent;
    if (scope_at(&poll, parent)->kind != SCOPE_UNREAD) return 0;
    const Position *branch = NULL;
    for (LoopLines own = loop_lines(loops, loop); next_position(&poll, &own, &position);)
        if (loop_line_decides(&own)) branch = step_in(&poll, position, scope);
    return branch && branch->line ? (uint64_t)parent << 32 | branch->line : 0;
}

static uint32_t first_line_of(const FunctionLoops *loops, uint64_t scope) {
    return loops->listing->positions.items[loops->scopes->all.items[scope].sample].line;
}

/* With no source, an unrolled loop and its remainder may seem to start at different lines, as those
 * of Rust's iterators do. But they repeat by the same condition, so all get the earliest. */
static bool unite_unread_loops(FunctionLoops *loops) {
    Map earliest = {0};
    bool whole = true;
    for (int assigns = 0; assigns <= 1; assigns++) {
        for (uint32_t i = loops->first; whole && i < loops->end; i++) {
            uint64_t key = key_of_unread_loop(loops, i);
            uint32_t *scope = &details_of(loops, i)->scope;
            bool added;
            MapValue *known = key ? map_insert(&earliest, key, &added) : NULL;
            whole = known || !key;
            if (!known) continue;
            if (added || first_line_of(loops, *scope) < first_line_of(loops, known->number))
                known->number = *scope;
            if (assigns) *scope = (uint32_t)known->number;
        }
    }
    map_deinit(&earliest);
    return whole;
}

/* Gives a loop its statement as a position, and puts it first among the loops of that. */
static bool record_statement(FunctionLoops *loops, uint32_t loop) {
    Listing *listing = loops->listing;
    LoopDetails *details = details_of(loops, loop);
    if (details->scope == STRATA_NONE) return true;
    SourceScope *scope = &loops->scopes->all.items[details->scope];
    if (!scope->statement) {
        scope->position = scope->sample;
    } else if (scope->position == STRATA_NONE) {
        Position start = listing->positions.items[scope->sample];
        start.line = source_place_line(scope->statement->start);
        start.column = (uint32_t)scope->statement->start;
        if (!array_push(&listing->positions, start)) return false;
        scope->position = (uint32_t)listing->positions.count - 1;
    }
    listing->loops.items[loop].statement = scope->position;
    details->next_of_scope = first_loop_of_scope(loops, details->scope);
    MapValue *first = map_insert(&loops->first_of_scope, details->scope, NULL);
    if (first) first->number = loop;
    return first != NULL;
}

bool find_loop_statements(FunctionLoops *loops) {
    for (uint32_t i = loops->end; i-- > loops->first;) {
        Poll poll = take_poll(loops, i);
        details_of(loops, i)->scope = choose_scope(&poll);
    }
    for (size_t i = 0; i < loops->scopes->all.count; i++)
        loops->scopes->all.items[i].voter = STRATA_NONE;
    for (uint32_t i = loops->first; i < loops->end; i++) {
        if (!is_inside_same_statement(loops, i)) continue;
        Poll poll = take_poll(loops, i);
        details_of(loops, i)->scope = reconsider(&poll, details_of(loops, i)->scope);
    }
    if (!unite_unread_loops(loops)) return false;
    for (uint32_t i = loops->end; i-- > loops->first;)
        if (!record_statement(loops, i)) return false;
    return true;
}
