/* The functions that differ between two inputs. Each function is reduced to a digest, and only
 * the pairs whose digests differ are listed again and compared line by line. */
#include "base/hash.h"
#include "inspect/revision.h"
#include "names/names.h"
#include "reports/diff/inputs/changes.h"
#include "reports/diff/inputs/copies.h"
#include "reports/diff/inputs/digests.h"
#include "reports/diff/inputs/variables.h"

typedef struct {
    DigestedInput sides[SIDE_COUNT];
    Pairs pairs; /* those that may differ */
    AddressClasses classes;
    strata_diff_options options;
    const Task *task;
    pthread_mutex_t lock;
    ChangeList *list;
} InputComparison;

/* Whether both sides of a pair are aliases of one function. Such a pair is left out, since it would
 * only repeat that function's result. */
static bool is_of_aliases(const InputComparison *comparison, Pair pair) {
    const Function *functions[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (pair.indexes[side] == STRATA_NONE) return false;
        functions[side] = comparison->sides[side].inventory.functions.items[pair.indexes[side]];
        if (!function_is_alias(functions[side])) return false;
    }
    return str_equal(name_original(str_of(functions[BEFORE]->hosts[0].linkage_name)),
                     name_original(str_of(functions[AFTER]->hosts[0].linkage_name)));
}

/* Leaves one pair for a function whose source is built twice with the same results. */
static bool drop_repeated_pairs(const DigestedInput *sides, Pairs *pairs) {
    Map seen = {0};
    bool whole = true;
    size_t kept = 0;
    for (size_t i = 0; whole && i < pairs->count; i++) {
        uint64_t key = 0;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            uint32_t index = pairs->items[i].indexes[side];
            Candidate copy = index == STRATA_NONE ? (Candidate){0} : sides[side].candidates[index];
            key = hash_combine(hash_combine(key, copy.digest), hash_str(str_of(copy.identity)));
        }
        bool is_new = false;
        whole = map_insert(&seen, key, &is_new);
        if (is_new) pairs->items[kept++] = pairs->items[i];
    }
    pairs->count = kept;
    map_deinit(&seen);
    return whole;
}

static bool find_unequal_pairs(InputComparison *comparison, Error *error) {
    const DigestedInput *sides = comparison->sides;
    CallGraph graphs[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        graphs[i] =
            (CallGraph){{sides[i].candidates, sides[i].inventory.functions.count}, sides[i].nodes};
        comparison->list->coverages[i] = *strata_function_list_coverage(sides[i].inventory.list);
    }
    bool has_project = input_is(sides[BEFORE].inventory.input, "project") ||
                       input_is(sides[AFTER].inventory.input, "project");
    if (!call_graphs_match(graphs, &comparison->pairs, &comparison->classes) ||
        (has_project &&
         !(pair_spare_copies((Candidates[]){graphs[BEFORE].candidates, graphs[AFTER].candidates},
                             &comparison->pairs) &&
           drop_repeated_pairs(sides, &comparison->pairs))))
        return FAIL_NO_MEMORY(error);
    size_t kept = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        Pair pair = comparison->pairs.items[i];
        if (is_of_aliases(comparison, pair)) continue;
        if (pair.indexes[BEFORE] != STRATA_NONE && pair.indexes[AFTER] != STRATA_NONE &&
            sides[BEFORE].candidates[pair.indexes[BEFORE]].digest ==
                sides[AFTER].candidates[pair.indexes[AFTER]].digest &&
            call_graph_targets_agree(graphs, pair, &comparison->classes))
            comparison->list->same_count++;
        else comparison->pairs.items[kept++] = pair;
    }
    comparison->pairs.count = kept;
    return true;
}

static const Function *function_in(const InputComparison *comparison, size_t side, Pair pair) {
    uint32_t index = pair.indexes[side];
    return index == STRATA_NONE ? NULL : comparison->sides[side].inventory.functions.items[index];
}

static uint64_t own_bytes(const Function *function) {
    return function && !function_is_alias(function) ? function->bytes : 0;
}

/* The function's object, if its source has another build with other code. Those are neighbours. */
static const char *object_among_builds(const InputComparison *comparison, size_t side, Pair pair) {
    const Function *function = function_in(comparison, side, pair);
    if (!function) return NULL;
    const Candidate *all = comparison->sides[side].candidates;
    size_t count = comparison->sides[side].inventory.functions.count, i = pair.indexes[side];
    uint64_t digest = all[i].digest;
    while (i && strcmp(all[i - 1].identity, function->identity) == 0) i--;
    for (; i < count && strcmp(all[i].identity, function->identity) == 0; i++)
        if (all[i].digest != digest) return function->object;
    return NULL;
}

/* Adds a change to the list, under the names that were paired, since a listing may know a function
 * by another of its aliases. */
static void keep_change(InputComparison *comparison, Change change, Pair pair) {
    const Function *before = function_in(comparison, BEFORE, pair);
    const Function *after = function_in(comparison, AFTER, pair), *named = after ? after : before;
    if (!change.name || !named) return;
    change.name = named->name;
    change.linkage_name = named->linkage_name;
    change.before_identity = before ? before->identity : NULL;
    change.after_identity = after ? after->identity : NULL;
    change.origin = object_among_builds(comparison, AFTER, pair)
                        ?: object_among_builds(comparison, BEFORE, pair);
    /* One input may be of a kind that has no sizes. */
    bool has_sizes = comparison->sides[BEFORE].has_sizes && comparison->sides[AFTER].has_sizes;
    change.before_bytes = has_sizes ? own_bytes(before) : 0;
    change.after_bytes = has_sizes ? own_bytes(after) : 0;
    pthread_mutex_lock(&comparison->lock);
    change_list_add(comparison->list, change);
    pthread_mutex_unlock(&comparison->lock);
}

/* Some pairs of functions, listed and compared. */
typedef struct {
    ListingBatch batches[SIDE_COUNT];
    Diff *diff;
} BatchDiff;

static bool batch_diff_init(BatchDiff *batch, const InputComparison *comparison, const Pair *pairs,
                            size_t count, bool with_source, Error *error) {
    *batch = (BatchDiff){0};
    Pair sections[BATCH_SIZE];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        uint32_t indexes[BATCH_SIZE];
        for (size_t i = 0; i < count; i++) indexes[i] = pairs[i].indexes[side];
        Inventory inventory = comparison->sides[side].inventory;
        inventory.options.omit_source = !with_source;
        ListingBatch *listed = &batch->batches[side];
        if (!batch_init(listed, &inventory, indexes, count, comparison->task, error) ||
            !batch_analyze(listed, error))
            return false;
        for (size_t i = 0; i < count; i++) sections[i].indexes[side] = listed->sections[i];
    }
    batch->diff =
        diff_create(batch->batches[BEFORE].listing, batch->batches[AFTER].listing, sections, count,
                    &comparison->classes, &comparison->options, comparison->task, error);
    return batch->diff && (!with_source || diff_add_loops(batch->diff, error));
}

static void batch_diff_deinit(BatchDiff *batch) {
    strata_diff_destroy(batch->diff);
    for (size_t side = 0; side < SIDE_COUNT; side++) batch_deinit(&batch->batches[side]);
}

/* Loops are paired by their source lines, so the few functions whose loops matter are listed again
 * with those. */
static bool compare_batch(void *context, size_t first, size_t count, Error *error) {
    InputComparison *comparison = context;
    const Pair *pairs = comparison->pairs.items + first;
    Pair again[BATCH_SIZE];
    size_t again_count = 0;
    BatchDiff batch;
    bool compared = batch_diff_init(&batch, comparison, pairs, count, false, error);
    for (size_t i = 0; compared && i < count; i++) {
        const Change *change = &batch.diff->changes.items[i];
        if (change_may_move_vector_code(batch.diff, change)) again[again_count++] = pairs[i];
        else keep_change(comparison, *change, pairs[i]);
    }
    batch_diff_deinit(&batch);
    if (!compared || again_count == 0) return compared;
    compared = batch_diff_init(&batch, comparison, again, again_count, true, error);
    for (size_t i = 0; compared && i < again_count; i++)
        keep_change(comparison, batch.diff->changes.items[i], again[i]);
    batch_diff_deinit(&batch);
    return compared;
}

static bool compare_inputs(InputComparison *comparison, strata_input *const inputs[SIDE_COUNT],
                           const ViewOptions options[SIDE_COUNT], Error *error) {
    const Task *task = comparison->task;
    DigestedInput *sides = comparison->sides;
    bool compared = digest_inputs(sides, inputs, options, task, error) &&
                    find_unequal_pairs(comparison, error) &&
                    for_each_batch(comparison->pairs.count, compare_batch, comparison, "comparing",
                                   task, error) &&
                    (change_list_name_origins(comparison->list) || FAIL_NO_MEMORY(error));
    for (size_t side = 0; side < SIDE_COUNT; side++) digested_input_deinit(&sides[side]);
    address_classes_deinit(&comparison->classes);
    array_deinit(&comparison->pairs);
    if (!compared || comparison->list->changes.count) return compared;
    const InputKind *kind = inputs[BEFORE]->kind;
    if (kind != inputs[AFTER]->kind || !kind->warn_of_unlisted_change)
        return warn_of_changed_variables(inputs, options, task, error);
    kind->warn_of_unlisted_change(inputs[BEFORE]->state, inputs[AFTER]->state, task);
    return true;
}

/* Against a revision of itself, a project is compared only in the units that differ. */
static bool compare_units(InputComparison *comparison, strata_input *const inputs[SIDE_COUNT],
                          const ViewOptions options[SIDE_COUNT], Error *error) {
    DifferingUnits units;
    if (!revision_find_differing(input_opened(inputs[BEFORE]), &options[BEFORE],
                                 input_opened(inputs[AFTER]), &options[AFTER], &units))
        return compare_inputs(comparison, inputs, options, error);
    comparison->list->totals.units_compared = units.count;
    comparison->list->totals.units = units.total;
    strata_input parts[SIDE_COUNT];
    input_part_init(&parts[BEFORE], units.old, units.old_name);
    input_part_init(&parts[AFTER], units.today, inputs[AFTER]->path);
    bool compared = compare_inputs(comparison, (strata_input *[]){&parts[BEFORE], &parts[AFTER]},
                                   options, error);
    for (size_t side = 0; side < SIDE_COUNT; side++) input_part_deinit(&parts[side]);
    return compared;
}

strata_change_list *strata_input_compare(strata_input *before,
                                         const strata_view_options *before_options,
                                         strata_input *after,
                                         const strata_view_options *after_options,
                                         const strata_diff_options *options,
                                         const strata_task *task, strata_error *error) {
    ChangeList *list = calloc(1, sizeof *list);
    InputComparison comparison = {.task = task, .lock = PTHREAD_MUTEX_INITIALIZER, .list = list};
    copy_sized_struct(&comparison.options, sizeof comparison.options, options);
    comparison.options.size = sizeof comparison.options;
    comparison.options.before_input = before;
    comparison.options.after_input = after;
    ViewOptions views[] = {view_options_complete(before_options),
                           view_options_complete(after_options)};
    bool compared = (list || FAIL_NO_MEMORY(error)) &&
                    compare_units(&comparison, (strata_input *[]){before, after}, views, error);
    pthread_mutex_destroy(&comparison.lock);
    if (compared) change_list_sort(list);
    else strata_change_list_destroy(list);
    return compared ? list : NULL;
}
