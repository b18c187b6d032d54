/* Pairs the source loops of the hottest functions of two profiles. */
#include "reports/hot/loops.h"

#include "base/hash.h"
#include "reports/diff/loops/pairs.h"
#include "reports/hot/compare/compare.h"

#include <math.h>

/* These bound the work on a flat profile. */
#define MOST_FUNCTIONS 50
#define LEAST_FUNCTION_SHARE 0.1

typedef struct {
    ProfileDiff *diff;
    ProfiledCode code[SIDE_COUNT];
    TextAlignments texts;
    Map seen; /* the listings that have been compared, since a cold part leads to its function's */
    LoopCopies copies;
    StrMap by_symbol[SIDE_COUNT]; /* each profile's functions */
} LoopComparer;

/* One build of a function. All is zero if that recording lacks it. */
typedef struct {
    const strata_hot_function *function;
    SampledLoops sampled;
} SampledFunction;

/* A loop's cost, and what its work may have moved to or from. */
typedef struct {
    strata_cost public;
    double callees_weight; /* of the functions that it calls, whoever called them */
    double inner_weight;   /* of the loops inside it */
} LoopCost;

static bool index_functions(StrMap *by_symbol, const Profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++) {
        HotFunction *function = profile->functions.items[i];
        if (!function->public.linkage_name) continue;
        MapValue *slot = str_map_insert(by_symbol, str_of(function->public.linkage_name), NULL);
        if (!slot) return false;
        if (!slot->pointer) slot->pointer = function;
    }
    return true;
}

static double weigh_callees(LoopComparer *comparer, size_t side, const Listing *listing,
                            uint32_t number) {
    const Loop *loop = &listing->loops.items[number];
    Map counted = {0};
    double weight = 0;
    for (uint32_t i = loop->first_line; i <= loop->last_line; i++) {
        uint32_t callee = listing->lines.items[i].callee;
        if (callee == STRATA_NONE || listing_loop_at(listing, i) != number) continue;
        const MapValue *found =
            str_map_find(&comparer->by_symbol[side], str_of(listing->callees.items[callee]));
        const HotFunction *function = found ? found->pointer : NULL;
        bool is_new = false;
        comparer->diff->arena.failed |=
            function && !map_insert(&counted, function->number, &is_new);
        if (is_new) weight += (double)MAX(function->weight, function->total_weight);
    }
    map_deinit(&counted);
    return weight;
}

static bool offsets(double own_change, double other_change) {
    return own_change * other_change < 0 && fabs(other_change) >= fabs(own_change) / 2;
}

/* A loop that calls what it once had inlined is not faster for that, and one whose inner loop has
 * been unrolled into it is not slower. */
static void doubt_if_work_moved(CostChange *row) {
    const LoopCost *before = (const LoopCost *)row->sides[BEFORE];
    const LoopCost *after = (const LoopCost *)row->sides[AFTER];
    if (!before || !after) return;
    double own = after->public.weight - before->public.weight;
    if (offsets(own, after->callees_weight - before->callees_weight))
        row->public.note = own < 0 ? "the difference may have gone into what it calls"
                                   : "the difference may have come out of what it called";
    else if (offsets(own, after->inner_weight - before->inner_weight))
        row->public.note = own < 0 ? "the difference may have gone into its inner loops"
                                   : "the difference may have come out of its inner loops";
    else return;
    row->public.trend = STRATA_TREND_UNKNOWN;
}

static strata_cost *cost_of(LoopComparer *comparer, size_t side, const SampledFunction *own,
                            const SourceLoop *loop, LoopCopy *copy) {
    ProfileDiff *diff = comparer->diff;
    const double *shares = own->sampled.own_shares;
    uint32_t hottest = loop->main;
    const Listing *listing = own->sampled.listing;
    double share = 0, inner_share = 0;
    for (uint32_t i = 0; i < loop->loop_count; i++) {
        share += shares[loop->loops[i]];
        inner_share += strata_listing_share(listing, STRATA_PART_LOOP, loop->loops[i]) -
                       shares[loop->loops[i]];
        if (shares[loop->loops[i]] > shares[hottest]) hottest = loop->loops[i];
    }
    double percent = (double)diff->profiles[side]->events.items[0].weight / 100;
    LoopPlace place = loop_place_find(listing, &listing->loops.items[hottest], &diff->arena);
    copy->is_edited |= place.source_state != STRATA_SOURCE_AS_BUILT;
    strata_cost cost = {round(share * percent),
                        .function = own->function,
                        .file = place.file,
                        .line = place.line,
                        .inlined_linkage_name = place.inlined,
                        .kind = sampled_loop_kind(&own->sampled, hottest)};
    LoopCost whole = {cost, weigh_callees(comparer, side, listing, hottest), inner_share * percent};
    return (strata_cost *)arena_copy(&diff->arena, &whole, 1);
}

static bool add_row(LoopComparer *comparer, const SampledFunction functions[SIDE_COUNT],
                    const SourceLoops loops[SIDE_COUNT], Pair pair) {
    ProfileDiff *diff = comparer->diff;
    CostChange row = {0};
    LoopCopy copy = {.row = diff->loops.count,
                     .has_no_code = !functions[BEFORE].function || !functions[AFTER].function};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (pair.indexes[side] != STRATA_NONE)
            row.sides[side] = cost_of(comparer, side, &functions[side],
                                      &loops[side].all.items[pair.indexes[side]], &copy);
    const strata_cost *cost = row.sides[row.sides[AFTER] ? AFTER : BEFORE];
    if (!cost) return false;
    row.public.name = cost->function->name;
    const char *symbol = cost->inlined_linkage_name;
    copy.function_key =
        source_function_key(symbol ? symbol : cost->function->linkage_name, cost->file);
    return array_push(&diff->loops, row) && array_push(&comparer->copies, copy);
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
    bool done = (index_functions(&comparer.by_symbol[BEFORE], diff->profiles[BEFORE]) &&
                 index_functions(&comparer.by_symbol[AFTER], diff->profiles[AFTER])) ||
                FAIL_NO_MEMORY(error);
    for (size_t i = 0; done && i < MIN(diff->pairs.count, MOST_FUNCTIONS) &&
                       larger_share(&diff->pairs.items[i]) >= LEAST_FUNCTION_SHARE;
         i++)
        done = compare_function(&comparer, diff->pairs.items[i], task, error);
    if (done) profile_diff_settle_loops(diff, &comparer.copies);
    for (size_t i = 0; done && i < diff->loops.count; i++) {
        CostChange *row = &diff->loops.items[i];
        if (cost_change_passes_noise(diff, row)) doubt_if_work_moved(row);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        profiled_code_deinit(&comparer.code[side]);
        str_map_deinit(&comparer.by_symbol[side]);
    }
    text_alignments_deinit(&comparer.texts);
    map_deinit(&comparer.seen);
    array_deinit(&comparer.copies);
    return done;
}
