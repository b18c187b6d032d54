/* The functions that differ between two inputs. Each function is reduced to a digest, and only
 * the pairs whose digests differ are listed again and compared line by line. */
#include "names/address_names.h"
#include "names/names.h"
#include "reports/diff/call_graph.h"
#include "reports/diff/changes.h"
#include "reports/inventory.h"

typedef struct {
    Inventory inventory;
    /* For each of its functions. */
    Candidate *candidates;
    CallGraphNode *nodes;
    Arena *arenas; /* for each batch: its nodes' targets */
    const Task *task;
} ComparedInput;

typedef struct {
    ComparedInput sides[SIDE_COUNT];
    Pairs pairs; /* those that may differ */
    AddressClasses classes;
    const strata_diff_options *options;
    const Task *task;
    pthread_mutex_t lock;
    ChangeList *list;
} InputComparison;

static void keep_targets(CallGraphNode *node, const Shape *shape, Arena *arena) {
    size_t count = 0;
    for (size_t i = 0; i < shape->uses.count; i++)
        count += shape->uses.items[i].kind == USE_ADDRESS;
    uint64_t *targets = count ? arena_new(arena, uint64_t, count) : NULL;
    for (size_t i = 0; targets && i < shape->uses.count; i++)
        if (shape->uses.items[i].kind == USE_ADDRESS)
            targets[node->target_count++] = shape->uses.items[i].value;
    node->targets = targets;
}

static bool digest_batch(void *context, size_t first, size_t count, Error *error) {
    const ComparedInput *side = context;
    ListingBatch batch;
    Shape shape = {0};
    Arena *arena = &side->arenas[first / BATCH_SIZE];
    bool listed = batch_init_range(&batch, &side->inventory, first, count, side->task, error);
    if (listed && first == 0) listing_warn_of_missing_data(batch.listing, side->task);
    for (size_t i = 0; listed && i < count; i++) {
        const Function *function = side->inventory.functions.items[first + i];
        Candidate *candidate = &side->candidates[first + i];
        *candidate =
            (Candidate){function->name, function->linkage_name, .identity = function->identity};
        CallGraphNode *node = &side->nodes[first + i];
        node->is_unnamed = address_name_parse(str_of(function->linkage_name), &node->address);
        if (batch.sections[i] == STRATA_NONE) continue;
        candidate->digest = shape_digest(&shape, part_at(batch.listing, batch.sections[i]));
        keep_targets(node, &shape, arena);
    }
    listed = listed && ((!shape.failed && !arena->failed) || FAIL_NO_MEMORY(error));
    shape_deinit(&shape);
    batch_deinit(&batch);
    return listed;
}

static bool digest_side(ComparedInput *side, strata_input *input,
                        const strata_view_options *options, const Task *task, Error *error) {
    side->task = task;
    if (!inventory_init(&side->inventory, input, options, task, error)) return false;
    side->inventory.options.omit_source = true;
    size_t count = side->inventory.functions.count;
    side->candidates = calloc(count + 1, sizeof *side->candidates);
    side->nodes = calloc(count + 1, sizeof *side->nodes);
    side->arenas = calloc(count / BATCH_SIZE + 1, sizeof *side->arenas);
    return side->candidates && side->nodes && side->arenas
               ? for_each_batch(count, digest_batch, side, input->path, task, error)
               : FAIL_NO_MEMORY(error);
}

static void side_deinit(ComparedInput *side) {
    for (size_t i = 0; side->arenas && i <= side->inventory.functions.count / BATCH_SIZE; i++)
        arena_deinit(&side->arenas[i]);
    free(side->arenas);
    free(side->nodes);
    free(side->candidates);
    inventory_deinit(&side->inventory);
}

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

static bool find_unequal_pairs(InputComparison *comparison, Error *error) {
    const ComparedInput *sides = comparison->sides;
    CallGraph graphs[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        graphs[i] =
            (CallGraph){{sides[i].candidates, sides[i].inventory.functions.count}, sides[i].nodes};
        comparison->list->coverages[i] = *strata_function_list_coverage(sides[i].inventory.list);
    }
    if (!call_graphs_match(graphs, &comparison->pairs, &comparison->classes))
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

static const char *identity_in(const InputComparison *comparison, size_t side, Pair pair) {
    uint32_t index = pair.indexes[side];
    return index == STRATA_NONE ? NULL : comparison->sides[side].candidates[index].identity;
}

/* Adds a diff's changes to the list, under the names that were paired, since a listing may know a
 * function by another of its aliases. */
static void keep_changes(InputComparison *comparison, const Diff *diff, const Pair *pairs) {
    pthread_mutex_lock(&comparison->lock);
    for (size_t i = 0; i < diff->changes.count; i++) {
        size_t side = pairs[i].indexes[AFTER] == STRATA_NONE ? BEFORE : AFTER;
        const Candidate *named = &comparison->sides[side].candidates[pairs[i].indexes[side]];
        Change change = diff->changes.items[i];
        if (!change.name) continue;
        change.name = named->name;
        change.linkage_name = named->linkage_name;
        change.before_identity = identity_in(comparison, BEFORE, pairs[i]);
        change.after_identity = identity_in(comparison, AFTER, pairs[i]);
        change_list_add(comparison->list, change);
    }
    pthread_mutex_unlock(&comparison->lock);
}

static bool compare_batch(void *context, size_t first, size_t count, Error *error) {
    InputComparison *comparison = context;
    const Pair *pairs = comparison->pairs.items + first;
    ListingBatch batches[SIDE_COUNT] = {0};
    Pair sections[BATCH_SIZE];
    bool listed = true;
    for (size_t side = 0; listed && side < SIDE_COUNT; side++) {
        uint32_t indexes[BATCH_SIZE];
        for (size_t i = 0; i < count; i++) indexes[i] = pairs[i].indexes[side];
        listed = batch_init(&batches[side], &comparison->sides[side].inventory, indexes, count,
                            comparison->task, error) &&
                 batch_analyze(&batches[side], error);
        for (size_t i = 0; i < count; i++) sections[i].indexes[side] = batches[side].sections[i];
    }
    Diff *diff =
        listed ? diff_create(batches[BEFORE].listing, batches[AFTER].listing, sections, count,
                             &comparison->classes, comparison->options, comparison->task, error)
               : NULL;
    if (diff) keep_changes(comparison, diff, pairs);
    strata_diff_destroy(diff);
    for (size_t side = 0; side < SIDE_COUNT; side++) batch_deinit(&batches[side]);
    return diff != NULL;
}

strata_change_list *strata_input_compare(strata_input *before,
                                         const strata_view_options *before_options,
                                         strata_input *after,
                                         const strata_view_options *after_options,
                                         const strata_diff_options *options,
                                         const strata_task *task, strata_error *error) {
    ChangeList *list = calloc(1, sizeof *list);
    InputComparison comparison = {
        .options = options, .task = task, .lock = PTHREAD_MUTEX_INITIALIZER, .list = list};
    bool compared = (list || FAIL_NO_MEMORY(error)) &&
                    digest_side(&comparison.sides[BEFORE], before, before_options, task, error) &&
                    digest_side(&comparison.sides[AFTER], after, after_options, task, error) &&
                    find_unequal_pairs(&comparison, error) &&
                    for_each_batch(comparison.pairs.count, compare_batch, &comparison, "comparing",
                                   task, error) &&
                    (!list->arena.failed || FAIL_NO_MEMORY(error));
    for (size_t side = 0; side < SIDE_COUNT; side++) side_deinit(&comparison.sides[side]);
    address_classes_deinit(&comparison.classes);
    array_deinit(&comparison.pairs);
    pthread_mutex_destroy(&comparison.lock);
    if (compared && list->changes.count == 0 && before->kind == after->kind &&
        before->kind->warn_of_unlisted_change)
        before->kind->warn_of_unlisted_change(before->state, after->state, task);
    if (compared) change_list_sort(list);
    else strata_change_list_destroy(list);
    return compared ? list : NULL;
}
