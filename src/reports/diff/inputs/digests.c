#include "reports/diff/inputs/digests.h"

#include "base/hash.h"
#include "inspect/revision.h"
#include "names/address_names.h"

/* Finding what a binary has inlined away means reading all its debug information. */
static bool list_code(void *binary, const ViewOptions *options, const FunctionSink *sink,
                      const Task *task, Error *error) {
    (void)options;
    return binary_list(binary, sink, task, error);
}

static bool list_side(DigestedInput *side, strata_input *input, const ViewOptions *options,
                      Error *error) {
    if (input->kind == &binary_input) {
        side->kind = binary_input;
        side->kind.list = list_code;
        input_part_init(&side->part, (OpenInput){&side->kind, input->state}, input->path);
        input = &side->part;
    }
    if (!inventory_init(&side->inventory, input, options, side->task, error)) return false;
    side->inventory.options.omit_source = true;
    size_t count = side->inventory.functions.count;
    side->candidates = calloc(count + 1, sizeof *side->candidates);
    side->nodes = calloc(count + 1, sizeof *side->nodes);
    side->arenas = calloc(count / BATCH_SIZE + 1, sizeof *side->arenas);
    if (!side->candidates || !side->nodes || !side->arenas) return FAIL_NO_MEMORY(error);
    side->has_sizes = count == 0;
    for (size_t i = 0; i < count; i++) {
        const Function *function = side->inventory.functions.items[i];
        side->has_sizes |= function->bytes > 0;
        side->candidates[i] =
            (Candidate){function->name, function->linkage_name, .identity = function->identity};
        CallGraphNode *node = &side->nodes[i];
        node->is_unnamed = address_name_parse(str_of(function->linkage_name), &node->address);
    }
    return true;
}

/* ---- By fingerprints ---- */

/* 0 if the function has no fingerprint. */
static uint64_t key_of(const DigestedInput *side, size_t index) {
    uint64_t hash = side->fingerprints.items ? side->fingerprints.items[index].hash : 0;
    if (!hash || side->nodes[index].is_unnamed) return hash;
    return hash_combine(hash, hash_str(str_of(side->candidates[index].linkage_name)));
}

/* A fingerprint is a function's digest if as many functions of its name have it on each side. The
 * others may still be the same, which their shapes will tell. */
static bool take_fingerprints(DigestedInput sides[SIDE_COUNT], Error *error) {
    Map balances = {0};
    bool whole = true;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; whole && i < sides[side].inventory.functions.count; i++) {
            MapValue *balance = map_insert(&balances, key_of(&sides[side], i), NULL);
            if (balance) balance->number += side == BEFORE ? 1 : UINT64_MAX;
            whole = balance != NULL;
        }
    }
    for (DigestedInput *side = sides; side < sides + SIDE_COUNT; side++) {
        for (uint32_t i = 0; whole && i < side->inventory.functions.count; i++) {
            uint64_t key = key_of(side, i);
            if (!key || map_find(&balances, key)->number != 0) {
                whole = array_push(&side->unproven, i);
                continue;
            }
            const CodeFingerprint *fingerprint = &side->fingerprints.items[i];
            side->candidates[i].digest = fingerprint->hash;
            side->nodes[i].targets = fingerprint->targets;
            side->nodes[i].target_count = fingerprint->target_count;
        }
    }
    map_deinit(&balances);
    return whole || FAIL_NO_MEMORY(error);
}

/* ---- By shapes ---- */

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
    const DigestedInput *side = context;
    const uint32_t *indexes = side->unproven.items + first;
    ListingBatch batch;
    Shape shape = {0};
    Arena *arena = &side->arenas[first / BATCH_SIZE];
    bool listed = batch_init(&batch, &side->inventory, indexes, count, side->task, error);
    if (listed && first == 0) listing_warn_of_missing_data(batch.listing, side->task);
    for (size_t i = 0; listed && i < count; i++) {
        if (batch.sections[i] == STRATA_NONE) continue;
        side->candidates[indexes[i]].digest =
            shape_digest(&shape, part_at(batch.listing, batch.sections[i]));
        keep_targets(&side->nodes[indexes[i]], &shape, arena);
    }
    listed = listed && ((!shape.failed && !arena->failed) || FAIL_NO_MEMORY(error));
    shape_deinit(&shape);
    batch_deinit(&batch);
    return listed;
}

/* ---- Both sides ---- */

typedef struct {
    DigestedInput *sides;
    strata_input *const *inputs;
    const ViewOptions *options;
    bool are_binaries;
    Error failures[SIDE_COUNT];
} SideWork;

static void list_and_fingerprint(void *context, size_t index, unsigned worker) {
    (void)worker;
    SideWork *work = context;
    DigestedInput *side = &work->sides[index];
    Error *error = &work->failures[index];
    if (!work->are_binaries && work->failures[BEFORE].status != STRATA_OK) return;
    if (list_side(side, work->inputs[index], &work->options[index], error) && work->are_binaries)
        code_fingerprints_init(&side->fingerprints, work->inputs[index]->state,
                               side->inventory.functions.items, side->inventory.functions.count,
                               side->task, error);
}

static void digest_unproven(void *context, size_t index, unsigned worker) {
    (void)worker;
    SideWork *work = context;
    DigestedInput *side = &work->sides[index];
    for_each_batch(side->unproven.count, digest_batch, side, work->inputs[index]->path, side->task,
                   &work->failures[index]);
}

/* Much of the work on a binary is for one core, so two are taken at once. Compilers use all the
 * cores as it is. */
static bool on_both_sides(SideWork *work, ParallelJob *job, Error *error) {
    parallel_for(SIDE_COUNT, work->are_binaries ? parallel_core_count() : 1, job, work);
    bool succeeded = true;
    for (size_t side = SIDE_COUNT; side-- > 0;) {
        if (work->failures[side].status == STRATA_OK) continue;
        error_move(error, &work->failures[side]);
        succeeded = false;
    }
    return succeeded;
}

bool digest_inputs(DigestedInput sides[SIDE_COUNT], strata_input *const inputs[SIDE_COUNT],
                   const ViewOptions options[SIDE_COUNT], const Task *task, Error *error) {
    SideWork work = {sides, inputs, options,
                     .are_binaries = inputs[BEFORE]->kind == &binary_input &&
                                     inputs[AFTER]->kind == &binary_input &&
                                     options[BEFORE].att_syntax == options[AFTER].att_syntax};
    sides[BEFORE].task = sides[AFTER].task = task;
    return on_both_sides(&work, list_and_fingerprint, error) && take_fingerprints(sides, error) &&
           on_both_sides(&work, digest_unproven, error);
}

void digested_input_deinit(DigestedInput *side) {
    for (size_t i = 0; side->arenas && i <= side->inventory.functions.count / BATCH_SIZE; i++)
        arena_deinit(&side->arenas[i]);
    free(side->arenas);
    array_deinit(&side->unproven);
    code_fingerprints_deinit(&side->fingerprints);
    free(side->nodes);
    free(side->candidates);
    inventory_deinit(&side->inventory);
    if (side->part.kind) input_part_deinit(&side->part);
}
