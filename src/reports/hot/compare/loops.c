/* Pairs the source loops of the hottest functions of two profiles. */
#include "reports/hot/loops.h"

#include "base/hash.h"
#include "names/names.h"
#include "reports/diff/loop_pairs.h"
#include "reports/hot/compare/compare.h"

/* These bound the work on a flat profile. */
#define MOST_FUNCTIONS 50
#define LEAST_FUNCTION_SHARE 0.1

/* A row that has one side so far. */
typedef struct {
    uint64_t function_key; /* of the function that it is written in */
    size_t row, side;
    bool has_no_code; /* the other recording has no samples in the function that holds it */
} LoneLoop;

typedef struct {
    ProfileDiff *diff;
    ProfiledCode code[SIDE_COUNT];
    TextAlignments texts;
    Map seen; /* the listings that have been compared, since a cold part leads to its function's */
    ARRAY(LoneLoop) lone;
} LoopComparer;

/* One build of a function. All is zero if that recording lacks it. */
typedef struct {
    const strata_hot_function *function;
    SampledLoops sampled;
} SampledFunction;

static strata_cost *cost_of(ProfileDiff *diff, size_t side, const SampledFunction *own,
                            const SourceLoop *loop) {
    const double *shares = own->sampled.own_shares;
    uint32_t hottest = loop->main;
    double share = 0;
    for (uint32_t i = 0; i < loop->loop_count; i++) {
        share += shares[loop->loops[i]];
        if (shares[loop->loops[i]] > shares[hottest]) hottest = loop->loops[i];
    }
    const Listing *listing = own->sampled.listing;
    LoopPlace place = loop_place_find(listing, &listing->loops.items[hottest], &diff->arena);
    strata_cost cost = {share / 100 * (double)diff->profiles[side]->events.items[0].weight,
                        .function = own->function,
                        .file = place.file,
                        .line = place.line,
                        .inlined_linkage_name = place.inlined,
                        .kind = sampled_loop_kind(&own->sampled, hottest)};
    return arena_copy(&diff->arena, &cost, 1);
}

static bool add_row(LoopComparer *comparer, const SampledFunction functions[SIDE_COUNT],
                    const SourceLoops loops[SIDE_COUNT], Pair pair) {
    ProfileDiff *diff = comparer->diff;
    CostChange row = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (pair.indexes[side] != STRATA_NONE)
            row.sides[side] =
                cost_of(diff, side, &functions[side], &loops[side].all.items[pair.indexes[side]]);
    size_t side = row.sides[AFTER] ? AFTER : BEFORE;
    const strata_cost *cost = row.sides[side];
    if (!cost) return false;
    row.public.name = cost->function->name;
    if (!array_push(&diff->loops, row)) return false;
    if ((row.sides[BEFORE] && row.sides[AFTER]) || cost->weight <= 0) return true;
    const char *symbol = cost->inlined_linkage_name;
    LoneLoop lone = {
        source_function_key(symbol ? symbol : cost->function->linkage_name, cost->file),
        diff->loops.count - 1, side, !functions[side == AFTER ? BEFORE : AFTER].function};
    return array_push(&comparer->lone, lone);
}

static bool find_pairs(LoopComparer *comparer, const SourceLoops loops[SIDE_COUNT], Pairs *pairs) {
    if (loops[BEFORE].listing && loops[AFTER].listing)
        return pair_source_loops(loops, (uint32_t[]){0, 0}, &comparer->texts, pairs);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < loops[side].all.count; i++) {
            Pair pair = {{STRATA_NONE, STRATA_NONE}};
            pair.indexes[side] = i;
            if (!array_push(pairs, pair)) return false;
        }
    return true;
}

/* False when memory runs out. */
static bool add_rows(LoopComparer *comparer, HotFunctionPair pair,
                     const Listing *const listings[SIDE_COUNT]) {
    Arena arena = {0};
    SampledFunction functions[SIDE_COUNT] = {0};
    SourceLoops loops[SIDE_COUNT] = {0};
    bool whole = true;
    for (size_t side = 0; whole && side < SIDE_COUNT; side++) {
        functions[side].function = pair.sides[side] ? &pair.sides[side]->public : NULL;
        whole = !listings[side] ||
                (sampled_loops_init(&functions[side].sampled, listings[side], &arena) &&
                 source_loops_init(&loops[side], listings[side]));
    }
    Pairs pairs = {0};
    whole = whole && find_pairs(comparer, loops, &pairs);
    for (size_t i = 0; whole && i < pairs.count; i++)
        whole = add_row(comparer, functions, loops, pairs.items[i]);
    array_deinit(&pairs);
    for (size_t side = 0; side < SIDE_COUNT; side++) source_loops_deinit(&loops[side]);
    arena_deinit(&arena);
    return whole;
}

static bool compare_function(LoopComparer *comparer, HotFunctionPair pair, const Task *task,
                             Error *error) {
    const Listing *listings[SIDE_COUNT] = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const strata_hot_function *function = pair.sides[side] ? &pair.sides[side]->public : NULL;
        if (!function || !function->module->path || !function->linkage_name) continue;
        Error failure = {0};
        const Listing *listing =
            profiled_code_view(&comparer->code[side], function, task, &failure);
        if (!failure_pass_on(&failure, error)) return false;
        if (!listing || !listing->encodings.count) continue;
        bool is_new;
        uint64_t key = hash_combine(hash_combine(side, (uintptr_t)function->module),
                                    listing->encodings.items[0].address);
        if (!map_insert(&comparer->seen, key, &is_new)) return FAIL_NO_MEMORY(error);
        if (is_new) listings[side] = listing;
    }
    return add_rows(comparer, pair, listings) || FAIL_NO_MEMORY(error);
}

/* ---- Loops that moved to another function ---- */

static int compare_lone_loops(const void *left, const void *right) {
    const LoneLoop *a = left, *b = right;
    return a->function_key != b->function_key ? COMPARE(a->function_key, b->function_key)
                                              : COMPARE(a->row, b->row);
}

static bool has_function(HotFunction *const *functions, size_t count, uint64_t key) {
    for (size_t i = 0; i < count; i++)
        if (source_function_key(functions[i]->public.linkage_name, functions[i]->public.file) ==
            key)
            return true;
    return false;
}

/* A loop took nothing in the other recording only if that has no samples in its function at all. */
static void leave_alone(const ProfileDiff *diff, const LoneLoop *lone) {
    const Profile *other = diff->profiles[lone->side == AFTER ? BEFORE : AFTER];
    if (lone->has_no_code &&
        !has_function(other->functions.items, other->functions.count, lone->function_key) &&
        !has_function(other->inlined.items, other->inlined.count, lone->function_key))
        return;
    strata_cost_change *change = &diff->loops.items[lone->row].public;
    change->trend = STRATA_TREND_UNKNOWN;
    change->note =
        lone->side == BEFORE ? "no such loop was found after" : "no such loop was found before";
}

/* Within one function they have had their chance. Lines tell loops apart, unless each side has only
 * one, which an edit may have moved. */
static bool has_moved(const ProfileDiff *diff, const LoneLoop *before, const LoneLoop *after,
                      size_t count) {
    const strata_cost *a = diff->loops.items[before->row].sides[BEFORE];
    const strata_cost *b = diff->loops.items[after->row].sides[AFTER];
    return a && b && a->file && (a->line == b->line || count == SIDE_COUNT) &&
           !str_equal(name_original(str_of(a->function->linkage_name)),
                      name_original(str_of(b->function->linkage_name)));
}

/* Pairs the loops of a source function that one build inlined, and the other did not or did
 * elsewhere. Several copies of one loop are left alone, since none is the counterpart. */
static void pair_moved_loops(ProfileDiff *diff, const LoneLoop *first, const LoneLoop *end) {
    size_t count = (size_t)(end - first);
    for (const LoneLoop *before = first; before < end; before++) {
        const LoneLoop *partner = NULL;
        size_t partners = 0, rivals = 0;
        for (const LoneLoop *other = first; before->side == BEFORE && other < end; other++)
            if (other->side == AFTER && has_moved(diff, before, other, count))
                partner = other, partners++;
        for (const LoneLoop *other = first; partners == 1 && other < end; other++)
            rivals += other->side == BEFORE && has_moved(diff, other, partner, count);
        if (rivals != 1) continue;
        /* The emptied row has no samples, and so will be dropped. */
        diff->loops.items[partner->row].sides[BEFORE] =
            diff->loops.items[before->row].sides[BEFORE];
        diff->loops.items[before->row].sides[BEFORE] = NULL;
    }
    for (const LoneLoop *lone = first; lone < end; lone++) {
        const CostChange *row = &diff->loops.items[lone->row];
        if (!row->sides[BEFORE] != !row->sides[AFTER]) leave_alone(diff, lone);
    }
}

static double larger_share(const HotFunctionPair *pair) {
    const HotFunction *before = pair->sides[BEFORE], *after = pair->sides[AFTER];
    return MAX(before ? before->public.share : 0, after ? after->public.share : 0);
}

static int compare_pairs(const void *left, const void *right) {
    double a = larger_share(left), b = larger_share(right);
    return (a < b) - (a > b);
}

bool profile_diff_add_loops(ProfileDiff *diff, const Task *task, Error *error) {
    LoopComparer comparer = {
        diff, .code = {{.profile = diff->profiles[BEFORE]}, {.profile = diff->profiles[AFTER]}}};
    array_sort(&diff->pairs, compare_pairs);
    bool done = true;
    for (size_t i = 0; done && i < MIN(diff->pairs.count, MOST_FUNCTIONS) &&
                       larger_share(&diff->pairs.items[i]) >= LEAST_FUNCTION_SHARE;
         i++)
        done = compare_function(&comparer, diff->pairs.items[i], task, error);
    array_sort(&comparer.lone, compare_lone_loops);
    const LoneLoop *lone = comparer.lone.items;
    for (size_t first = 0, end = 0; done && first < comparer.lone.count; first = end) {
        while (end < comparer.lone.count && lone[end].function_key == lone[first].function_key)
            end++;
        pair_moved_loops(diff, lone + first, lone + end);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) profiled_code_deinit(&comparer.code[side]);
    text_alignments_deinit(&comparer.texts);
    map_deinit(&comparer.seen);
    array_deinit(&comparer.lone);
    return done;
}
