#include "reports/diff/loops/changes.h"

#include "reports/diff/loops/pairs.h"

typedef struct {
    Diff *diff;
    SourceLoops loops[SIDE_COUNT];
    ScopeTree scopes[SIDE_COUNT];
    bool *has_changed_row[SIDE_COUNT]; /* for each source loop */
    TextAlignments texts;
    Pairs pairs;
    Arena scratch;
} LoopComparison;

static const StatementPlace *place_at(Diff *diff, size_t side, uint32_t index) {
    const Listing *listing = diff->listings[side];
    const StatementPlace *first = NULL, **link = &first;
    for (const Position *at = strata_listing_position(listing, index); at;
         at = strata_listing_position(listing, at->caller)) {
        StatementPlace *place = arena_new(&diff->arena, StatementPlace, 1);
        if (!place) break;
        *place =
            (StatementPlace){diff_real_path(diff, side, at->file), at->line, at->function, NULL};
        *link = place;
        link = &place->call;
    }
    return first;
}

static const ComparedLoop *describe_loop(LoopComparison *comparison, size_t side, uint32_t index) {
    if (index == STRATA_NONE) return NULL;
    const Listing *listing = comparison->diff->listings[side];
    const SourceLoop *source = &comparison->loops[side].all.items[index];
    ComparedLoop loop = {
        .statement = place_at(comparison->diff, side, source->statement),
        .summary = listing->loops.items[source->main].summary,
        .machine_loops = source->loop_count,
        .cycles = strata_listing_cycles(listing, source->main),
        .loop = source->main,
    };
    comparison->diff->arena.failed |=
        source->is_innermost &&
        !loop_find_elements(listing, source->main, &comparison->scopes[side], &loop.elements);
    loop.kind = loop_kind_of_blocks(listing, source->main, NULL, &loop.vector_bits);
    return arena_copy(&comparison->diff->arena, &loop, 1);
}

static void mark_changed_loops(LoopComparison *comparison, const Change *change, size_t side) {
    const Listing *listing = comparison->diff->listings[side];
    for (uint32_t i = 0; i < change->row_count; i++) {
        const DiffRow *row = &comparison->diff->rows.items[change->first_row + i];
        if (row->kind == STRATA_ROW_SAME || row_line(row, side) == STRATA_NONE) continue;
        for (uint32_t loop = listing_loop_at(listing, row_line(row, side)); loop != STRATA_NONE;
             loop = listing->loops.items[loop].parent)
            comparison->has_changed_row[side][comparison->loops[side].of_loop[loop]] = true;
    }
}

static bool are_alike(const ComparedLoop *a, const ComparedLoop *b) {
    return a->kind == b->kind && a->machine_loops == b->machine_loops &&
           a->summary->instructions == b->summary->instructions;
}

static const LoopChange *describe_change(LoopComparison *comparison, Pair pair) {
    LoopChange change = {STRATA_ROW_CHANGED,
                         describe_loop(comparison, BEFORE, pair.indexes[BEFORE]),
                         describe_loop(comparison, AFTER, pair.indexes[AFTER])};
    if (!change.before || !change.after)
        change.kind = change.before ? STRATA_ROW_REMOVED : STRATA_ROW_ADDED;
    else if (!comparison->has_changed_row[BEFORE][pair.indexes[BEFORE]] &&
             !comparison->has_changed_row[AFTER][pair.indexes[AFTER]] &&
             are_alike(change.before, change.after))
        change.kind = STRATA_ROW_SAME;
    return arena_copy(&comparison->diff->arena, &change, 1);
}

static size_t depth_of(const StatementPlace *place) {
    size_t depth = 0;
    for (; place; place = place->call) depth++;
    return depth;
}

/* The line at a level of a chain of calls, whose outermost is level 0; past its end, 0. */
static uint32_t line_at_level(const StatementPlace *place, size_t level) {
    size_t depth = depth_of(place);
    for (; depth > level + 1; depth--) place = place->call;
    return depth > level ? place->line : 0;
}

/* The order of the source. Ties keep that of the code, with the loops that are gone last. */
static int compare_places(const void *left, const void *right) {
    const LoopChange *a = *(const LoopChange *const *)left, *b = *(const LoopChange *const *)right;
    const ComparedLoop *first = a->after ? a->after : a->before;
    const ComparedLoop *second = b->after ? b->after : b->before;
    size_t depth = MAX(depth_of(first->statement), depth_of(second->statement));
    for (size_t level = 0; level < depth; level++) {
        uint32_t line = line_at_level(first->statement, level);
        uint32_t other = line_at_level(second->statement, level);
        if (line != other) return COMPARE(line, other);
    }
    return !a->after != !b->after ? COMPARE(!a->after, !b->after)
                                  : COMPARE(first->loop, second->loop);
}

static bool add_loops(LoopComparison *comparison, Change *change) {
    const uint32_t sections[] = {change->before_section, change->after_section};
    Pairs *pairs = &comparison->pairs;
    pairs->count = 0;
    if (!pair_source_loops(comparison->loops, sections, &comparison->texts, pairs)) return false;
    if (pairs->count == 0) return true;
    for (size_t side = 0; side < SIDE_COUNT; side++) mark_changed_loops(comparison, change, side);
    const LoopChange **loops =
        arena_new(&comparison->diff->arena, const LoopChange *, pairs->count + 1);
    for (size_t i = 0; loops && i < pairs->count; i++)
        loops[i] = describe_change(comparison, pairs->items[i]);
    if (!loops || comparison->diff->arena.failed) return false;
    qsort((void *)loops, pairs->count, sizeof *loops, compare_places);
    change->loops = loops;
    return true;
}

bool diff_add_loops(Diff *diff, Error *error) {
    LoopComparison comparison = {.diff = diff};
    bool whole = true;
    for (size_t side = 0; whole && side < SIDE_COUNT; side++) {
        whole = source_loops_init(&comparison.loops[side], diff->listings[side]);
        comparison.has_changed_row[side] =
            arena_new(&comparison.scratch, bool, comparison.loops[side].all.count);
    }
    whole &= !comparison.scratch.failed;
    for (Change *change = diff->changes.items;
         whole && change < diff->changes.items + diff->changes.count; change++)
        if (change->kind == STRATA_ROW_CHANGED && change->before && change->after)
            whole = add_loops(&comparison, change);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        source_loops_deinit(&comparison.loops[side]);
        scope_tree_deinit(&comparison.scopes[side]);
    }
    text_alignments_deinit(&comparison.texts);
    array_deinit(&comparison.pairs);
    arena_deinit(&comparison.scratch);
    return whole || FAIL_NO_MEMORY(error);
}

/* Steps through a function's loops, which lie together, with `*next` starting at 0. */
static const Loop *next_loop_in(const Listing *listing, const FunctionExtent *function,
                                uint32_t *next) {
    const Loop *loop;
    do loop = strata_listing_loop(listing, (*next)++);
    while (loop && loop->first_line < function->first_line);
    return loop && loop->first_line < function->code_end ? loop : NULL;
}

bool change_may_move_vector_code(const Diff *diff, const Change *change) {
    if (change->kind != STRATA_ROW_CHANGED || !change->before || !change->after ||
        !(change->before->vector_bits || change->after->vector_bits))
        return false;
    FunctionExtent before = listing_function_extent(diff->listings[BEFORE], change->before_section);
    FunctionExtent after = listing_function_extent(diff->listings[AFTER], change->after_section);
    for (uint32_t i = 0, k = 0;;) {
        const Loop *a = next_loop_in(diff->listings[BEFORE], &before, &i);
        const Loop *b = next_loop_in(diff->listings[AFTER], &after, &k);
        if (!a && !b) return false;
        if ((a && loop_is_vector(a)) != (b && loop_is_vector(b))) return true;
    }
}

static const StatementPlace *copy_place(Arena *arena, const StatementPlace *place) {
    const StatementPlace *first = NULL, **link = &first;
    for (StatementPlace *copy; place && (copy = arena_new(arena, StatementPlace, 1));
         place = place->call) {
        *copy = (StatementPlace){arena_text(arena, str_of(place->file)), .line = place->line};
        if (place->function) copy->function = arena_text(arena, str_of(place->function));
        *link = copy;
        link = &copy->call;
    }
    return first;
}

static const ComparedLoop *copy_loop(Arena *arena, ComparedLoop loop) {
    loop.statement = copy_place(arena, loop.statement);
    loop.summary = arena_copy(arena, loop.summary, 1);
    loop.loop = STRATA_NONE;
    return arena_copy(arena, &loop, 1);
}

const LoopChange *const *copy_vector_changes(Arena *arena, const LoopChange *const *loops) {
    size_t count = 0;
    for (size_t i = 0; loops && loops[i]; i++) count += loop_change_in_vectors(loops[i]) != 0;
    const LoopChange **copies = count ? arena_new(arena, const LoopChange *, count + 1) : NULL;
    for (const LoopChange **copy = copies; copy && *loops; loops++) {
        if (!loop_change_in_vectors(*loops)) continue;
        LoopChange change = {(*loops)->kind, copy_loop(arena, *(*loops)->before),
                             copy_loop(arena, *(*loops)->after)};
        *copy++ = arena_copy(arena, &change, 1);
    }
    return copies;
}
