/* Pairs the modules and functions of two profiles, and gives each sample to a row. */
#include "base/hash.h"
#include "base/text/path.h"
#include "names/names.h"
#include "reports/hot/compare/compare.h"

#include <math.h>

typedef ARRAY(const HotFunction *) HotFunctions;

typedef struct {
    const Profile *profile;
    /* By module: its counterpart or NULL, and whether its code can be told apart by function. */
    const HotModule **partners;
    bool *is_named;
    uint32_t *rows;        /* by function's number: 1 + its index among the diff's, or 0 */
    HotFunctions unpaired; /* the symbols that their own module's counterpart lacks */
} ProfileSide;

typedef struct {
    ProfileDiff *diff;
    ProfileSide sides[SIDE_COUNT];
} FunctionPairer;

static void check(FunctionPairer *pairer, bool succeeded) {
    pairer->diff->arena.failed |= !succeeded;
}

/* ---- Modules ---- */

static bool side_init(ProfileSide *side, const Profile *profile, Arena *arena) {
    size_t count = profile->modules.count;
    *side = (ProfileSide){
        profile, arena_new(arena, const HotModule *, count), arena_new(arena, bool, count),
        .rows = arena_new(arena, uint32_t, profile->functions.count + profile->inlined.count)};
    if (arena->failed) return false;
    for (size_t i = 0; i < count; i++) side->is_named[i] = !profile->modules.items[i]->is_doubtful;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const HotFunction *function = profile->functions.items[i];
        const HotModule *module = (const HotModule *)function->public.module;
        if (!function->public.linkage_name && function->weight > module->weight / 2)
            side->is_named[module->index] = false;
    }
    return true;
}

typedef enum { SAME_PATH, SAME_FILE_NAME, BOTH_HOTTEST, MODULE_ROUND_COUNT } ModuleRound;

/* The last round takes a program that was kept under another name for the comparison. A name's
 * first character keeps a file apart from the likes of [kernel]. */
static bool go_together(const HotModule *a, const HotModule *b, ModuleRound round) {
    Str first = str_of(a->public.name), second = str_of(b->public.name);
    if (round == BOTH_HOTTEST) return a->weight && b->weight && first.data[0] == second.data[0];
    return round == SAME_PATH ? str_equal(first, second)
                              : str_equal(path_name(first), path_name(second));
}

static void pair_modules(ProfileSide *before, ProfileSide *after) {
    for (ModuleRound round = 0; round < MODULE_ROUND_COUNT; round++)
        for (size_t i = 0; i < before->profile->modules.count; i++)
            for (size_t k = 0; k < after->profile->modules.count && !before->partners[i]; k++) {
                const HotModule *a = before->profile->modules.items[i];
                const HotModule *b = after->profile->modules.items[k];
                if (after->partners[k] || !go_together(a, b, round)) continue;
                before->partners[i] = b;
                after->partners[k] = a;
                if (round == BOTH_HOTTEST) return;
            }
}

/* ---- Rows ---- */

/* Returns 1 + its index, or 0 when memory runs out. */
static uint32_t add_row(FunctionPairer *pairer, const char *name, const char *note) {
    CostChanges *rows = &pairer->diff->functions;
    bool added = array_push(rows, (CostChange){.public = {.name = name, .note = note}});
    check(pairer, added);
    return added ? (uint32_t)rows->count : 0;
}

/* Has a function's samples go to a row. With `describes`, the row's side is that function. */
static void join_row(FunctionPairer *pairer, size_t side, const HotFunction *function, uint32_t row,
                     bool describes) {
    if (!row) return;
    pairer->sides[side].rows[function->number] = row;
    strata_cost **cost = &pairer->diff->functions.items[row - 1].sides[side];
    const strata_hot_function *public = &function->public;
    strata_cost described = {.function = public, .file = public->file, .line = public->line};
    if (!*cost)
        *cost = arena_copy(&pairer->diff->arena, describes ? &described : &(strata_cost){0}, 1);
}

static void add_pair(FunctionPairer *pairer, HotFunctionPair pair, const char *name) {
    check(pairer, array_push(&pairer->diff->pairs, pair));
    uint32_t row = add_row(pairer, name, NULL);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (pair.sides[side]) join_row(pairer, side, pair.sides[side], row, true);
}

/* A function with no counterpart gets a row if this `is_last_chance`, and else waits for that. */
static void pair_among(FunctionPairer *pairer, const HotFunctions lists[SIDE_COUNT],
                       bool is_last_chance) {
    Arena arena = {0};
    Candidates candidates[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        Candidate *items = arena_new(&arena, Candidate, lists[side].count);
        for (size_t i = 0; items && i < lists[side].count; i++) {
            const strata_hot_function *function = &lists[side].items[i]->public;
            /* Their code is not compared, so the two sides' digests never agree. */
            items[i] =
                (Candidate){function->name, function->linkage_name ? function->linkage_name : "",
                            function->identity, .digest = side};
        }
        candidates[side] = (Candidates){items, lists[side].count};
    }
    Pairs pairs = {0};
    check(pairer, !arena.failed && pair_functions(candidates, &pairs));
    for (size_t i = 0; i < pairs.count; i++) {
        HotFunctionPair pair = {0};
        for (size_t side = 0; side < SIDE_COUNT; side++)
            if (pairs.items[i].indexes[side] < lists[side].count)
                pair.sides[side] = lists[side].items[pairs.items[i].indexes[side]];
        size_t side = pair.sides[AFTER] ? AFTER : BEFORE;
        const HotFunction *latest = pair.sides[side];
        if (!latest) continue;
        if (is_last_chance || pair.sides[opposite_side(side)] || !latest->public.linkage_name)
            add_pair(pairer, pair, latest->public.name);
        else check(pairer, array_push(&pairer->sides[side].unpaired, latest));
    }
    array_deinit(&pairs);
    arena_deinit(&arena);
}

/* If one recording can't name a module's code, its functions would all seem new in the other. */
static void add_whole_module(FunctionPairer *pairer, const HotModule *const modules[SIDE_COUNT],
                             const HotFunctions lists[SIDE_COUNT]) {
    Arena *arena = &pairer->diff->arena;
    Str name = path_name(str_of(modules[AFTER]->public.name));
    uint32_t row =
        add_row(pairer,
                str_starts_with(name, "[") ? arena_text(arena, name)
                                           : arena_printf(arena, "[%.*s]", STR_ARG(name)),
                "all of its code, for want of names");
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < lists[side].count; i++)
            join_row(pairer, side, lists[side].items[i], row, false);
}

/* Either module may be NULL. */
static void pair_within(FunctionPairer *pairer, const HotModule *before, const HotModule *after) {
    const HotModule *modules[] = {before, after};
    HotFunctions lists[SIDE_COUNT] = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = pairer->sides[side].profile;
        for (size_t i = 0; modules[side] && i < profile->functions.count; i++)
            if (profile->functions.items[i]->public.module == &modules[side]->public)
                check(pairer, array_push(&lists[side], profile->functions.items[i]));
    }
    if (before && after &&
        !(pairer->sides[BEFORE].is_named[before->index] &&
          pairer->sides[AFTER].is_named[after->index]))
        add_whole_module(pairer, modules, lists);
    else pair_among(pairer, lists, false);
    for (size_t side = 0; side < SIDE_COUNT; side++) array_deinit(&lists[side]);
}

/* ---- Functions that the builds inline differently ---- */

/* The part of a function's weight that is in inlined copies may differ by this much, before it is
 * counted apart from its callers. */
#define LEAST_INLINING_CHANGE 0.25

uint64_t source_function_key(const char *symbol, const char *file) {
    return hash_combine(hash_str(name_original(str_of(symbol))), hash_str(path_name(str_of(file))));
}

/* A function of the source that has a symbol in either profile. */
typedef struct {
    uint32_t row;
    double own[SIDE_COUNT], inlined[SIDE_COUNT]; /* weights */
} InliningTally;

static InliningTally *find_tally(const Map *tallies, const HotFunction *function) {
    const MapValue *tally = map_find(
        tallies, source_function_key(function->public.linkage_name, function->public.file));
    return tally ? tally->pointer : NULL;
}

static void tally_inlining(FunctionPairer *pairer, size_t side, Map *tallies, Arena *arena) {
    const Profile *profile = pairer->sides[side].profile;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const HotFunction *function = profile->functions.items[i];
        uint32_t row = pairer->sides[side].rows[function->number];
        if (!function->public.file || !pairer->diff->functions.items[row - 1].sides[side]->function)
            continue;
        MapValue *slot = map_insert(
            tallies, source_function_key(function->public.linkage_name, function->public.file),
            NULL);
        if (slot && !slot->pointer)
            slot->pointer = arena_copy(arena, &(InliningTally){.row = row}, 1);
        InliningTally *tally = slot ? slot->pointer : NULL;
        check(pairer, tally);
        if (tally) tally->own[side] += (double)function->weight;
    }
}

/* Where it has no samples at all, nothing says how it was inlined. */
static bool is_inlined_differently(const InliningTally *tally) {
    double before = tally->own[BEFORE] + tally->inlined[BEFORE];
    double after = tally->own[AFTER] + tally->inlined[AFTER];
    return before > 0 && after > 0 &&
           fabs(tally->inlined[BEFORE] / before - tally->inlined[AFTER] / after) >
               LEAST_INLINING_CHANGE;
}

/* Gives such a function's inlined copies to its own row. Else it would seem faster where it is
 * inlined, and its callers slower. */
static void follow_into_callers(FunctionPairer *pairer) {
    Map tallies = {0};
    Arena arena = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) tally_inlining(pairer, side, &tallies, &arena);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = pairer->sides[side].profile;
        for (size_t i = 0; i < profile->inlined.count; i++) {
            InliningTally *tally = find_tally(&tallies, profile->inlined.items[i]);
            if (tally) tally->inlined[side] += (double)profile->inlined.items[i]->weight;
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = pairer->sides[side].profile;
        for (size_t i = 0; i < profile->inlined.count; i++) {
            const InliningTally *tally = find_tally(&tallies, profile->inlined.items[i]);
            if (!tally || !is_inlined_differently(tally)) continue;
            join_row(pairer, side, profile->inlined.items[i], tally->row, true);
            pairer->diff->functions.items[tally->row - 1].public.note =
                "with its inlined copies, which differ";
        }
    }
    map_deinit(&tallies);
    arena_deinit(&arena);
}

/* A sample goes to the innermost of its frames that has a row. */
static void add_weights(FunctionPairer *pairer, size_t side) {
    const ProfileSide *own = &pairer->sides[side];
    for (size_t i = 0; i < own->profile->locations.count; i++) {
        const ProfileLocation *location = &own->profile->locations.items[i];
        uint32_t row = 0;
        for (uint32_t k = 0; k < location->depth && !row; k++)
            row = own->rows[location->frames[k].function->number];
        pairer->diff->functions.items[row - 1].sides[side]->weight += (double)location->weight;
    }
}

void profile_diff_add_functions(ProfileDiff *diff) {
    FunctionPairer pairer = {.diff = diff};
    ProfileSide *before = &pairer.sides[BEFORE], *after = &pairer.sides[AFTER];
    if (!side_init(before, diff->profiles[BEFORE], &diff->arena) ||
        !side_init(after, diff->profiles[AFTER], &diff->arena))
        return;
    pair_modules(before, after);
    for (size_t i = 0; i < before->profile->modules.count; i++)
        pair_within(&pairer, before->profile->modules.items[i], before->partners[i]);
    for (size_t i = 0; i < after->profile->modules.count; i++)
        if (!after->partners[i]) pair_within(&pairer, NULL, after->profile->modules.items[i]);
    /* A function may have moved, as from a library into the program. */
    pair_among(&pairer, (HotFunctions[]){before->unpaired, after->unpaired}, true);
    if (!diff->arena.failed) follow_into_callers(&pairer);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (!diff->arena.failed) add_weights(&pairer, side);
        array_deinit(&pairer.sides[side].unpaired);
    }
}
