#include "reports/inventory.h"

#include "analysis/analysis.h"
#include "base/system/parallel.h"

bool input_add_function(strata_input *input, const Function *function, const ViewOptions *options,
                        Listing *listing, const Task *task, Error *error) {
    if (input_is(input, "binary") && input->kind->view_listed &&
        !function_is_inlined_away(function))
        return input->kind->view_listed(input->state, &function, 1, options, listing, task, error);
    Identity identity = identity_parse(str_of(function->identity), &listing->arena);
    if (listing->arena.failed) return FAIL_NO_MEMORY(error);
    return input->kind->view_identity(input->state, &identity, options, listing, task, error);
}

/* Returns the list, or destroys it if a unit is missing from it. */
static strata_function_list *require_all_units(strata_function_list *list,
                                               const strata_input *input, Error *error) {
    const Function *function;
    for (size_t i = 0; list && (function = strata_function_list_at(list, i)); i++) {
        if (function->absence_kind != STRATA_ABSENCE_UNIT_FAILED) continue;
        error_set(error, STRATA_TOOL_FAILED, "%s: %s failed to compile, so functions are missing",
                  input->path, function->name);
        strata_function_list_destroy(list);
        return NULL;
    }
    return list;
}

strata_function_list *input_list_all(strata_input *input, const ViewOptions *options,
                                     const Task *task, Error *error) {
    return require_all_units(input_list(input, NULL, LIST_USUAL, options, task, error), input,
                             error);
}

static int compare_addresses(const void *left, const void *right) {
    const Function *a = *(const Function *const *)left, *b = *(const Function *const *)right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a, b);
}

typedef struct {
    Str unit;
    const Function *function;
} FunctionInUnit;

static int compare_units(const void *left, const void *right) {
    const FunctionInUnit *a = left, *b = right;
    int order = str_compare(a->unit, b->unit);
    if (!order) order = strcmp(a->function->identity, b->function->identity);
    if (!order) order = str_compare(str_of(a->function->object), str_of(b->function->object));
    return order ? order : COMPARE(a->function->instructions, b->function->instructions);
}

/* Brings the functions of each unit together, so that a batch opens few units. */
static bool sort_by_unit(Inventory *inventory, Error *error) {
    Arena arena = {0};
    const Function **functions = inventory->functions.items;
    size_t count = inventory->functions.count;
    FunctionInUnit *keyed = arena_new(&arena, FunctionInUnit, count);
    for (size_t i = 0; keyed && i < count; i++)
        keyed[i] = (FunctionInUnit){
            identity_parse(str_of(functions[i]->identity), &arena).unit.path, functions[i]};
    if (keyed) qsort(keyed, count, sizeof *keyed, compare_units);
    for (size_t i = 0; keyed && i < count; i++) functions[i] = keyed[i].function;
    bool sorted = !arena.failed || FAIL_NO_MEMORY(error);
    arena_deinit(&arena);
    return sorted;
}

static bool view_whole(Inventory *inventory, const Task *task, Error *error) {
    inventory->whole = strata_input_view(inventory->input, NULL, &inventory->options, task, error);
    for (size_t i = 0; inventory->whole && i < inventory->whole->sections.count; i++) {
        const Section *section = &inventory->whole->sections.items[i];
        if (section->kind != STRATA_SECTION_FUNCTION) continue;
        MapValue *index = str_map_insert(&inventory->sections, str_of(section->linkage_name), NULL);
        if (!index) return FAIL_NO_MEMORY(error);
        index->number = i;
    }
    return inventory->whole != NULL;
}

bool inventory_init(Inventory *inventory, strata_input *input, const strata_view_options *options,
                    const Task *task, Error *error) {
    *inventory = (Inventory){.input = input};
    if (!input_accept_options(input, options, &inventory->options, NULL, error)) return false;
    inventory->options.plain = inventory->options.full_debug_info = inventory->options.mca = false;
    inventory->options.omissions |= STRATA_OMIT_VARIABLES;
    /* Every unit is about to be compiled, and the list must be of that very code. */
    if (inventory->options.view != STRATA_VIEW_MACHINE)
        inventory->options.omissions |= STRATA_OMIT_BUILT_OBJECTS;
    inventory->list = require_all_units(
        input_list(input, NULL, LIST_EACH_BUILD, &inventory->options, task, error), input, error);
    if (!inventory->list) return false;
    const Function *function;
    for (size_t i = 0; (function = strata_function_list_at(inventory->list, i)); i++) {
        if (!function_is_inlined_away(function) && !array_push(&inventory->functions, function))
            return FAIL_NO_MEMORY(error);
    }
    if (input_is(input, "project")) return sort_by_unit(inventory, error);
    array_sort(&inventory->functions, compare_addresses);
    bool is_whole = input_is(input, "source") && inventory->options.view == STRATA_VIEW_ASM;
    return !is_whole || view_whole(inventory, task, error);
}

void inventory_deinit(Inventory *inventory) {
    strata_function_list_destroy(inventory->list);
    array_deinit(&inventory->functions);
    strata_listing_destroy(inventory->whole);
    str_map_deinit(&inventory->sections);
}

/* A function that was merged into another has that one's code. */
static uint32_t find_in_whole(const Inventory *inventory, const Function *function) {
    const MapValue *index = str_map_find(&inventory->sections, str_of(function->linkage_name));
    if (!index && function->absence_kind == STRATA_ABSENCE_MERGED)
        index = str_map_find(&inventory->sections, str_of(function->hosts[0].linkage_name));
    return index ? (uint32_t)index->number : STRATA_NONE;
}

/* Adds one function to a batch. Outside the asm view, not finding it is no failure, since some
 * functions are made too late to be in an early view. */
static bool add_to_batch(ListingBatch *batch, size_t slot, const Inventory *inventory,
                         const Function *function, const Task *task, Error *error) {
    size_t section = batch->owned->sections.count;
    Error problem = {0};
    bool added = input_add_function(inventory->input, function, &inventory->options, batch->owned,
                                    task, &problem);
    if (added && batch->owned->sections.count > section) batch->sections[slot] = (uint32_t)section;
    added |= problem.status == STRATA_NOT_FOUND && inventory->options.view != STRATA_VIEW_ASM;
    error_move(added ? NULL : error, &problem);
    return added;
}

static bool add_all_at_once(ListingBatch *batch, const Inventory *inventory,
                            const uint32_t *indexes, size_t count, const Task *task, Error *error) {
    const Function *functions[BATCH_SIZE];
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (indexes[i] != STRATA_NONE)
            functions[present++] = inventory->functions.items[indexes[i]];
    const strata_input *input = inventory->input;
    if (!input->kind->view_listed(input->state, functions, present, &inventory->options,
                                  batch->owned, task, error) ||
        !listing_finish(batch->owned, error))
        return false;
    for (size_t i = 0, section = 0; i < count; i++) {
        batch->sections[i] = indexes[i] == STRATA_NONE ? STRATA_NONE : (uint32_t)section;
        if (indexes[i] != STRATA_NONE) section = listing_next_function(batch->owned, section);
    }
    return true;
}

bool batch_init(ListingBatch *batch, const Inventory *inventory, const uint32_t *indexes,
                size_t count, const Task *task, Error *error) {
    *batch = (ListingBatch){.listing = inventory->whole};
    if (!batch->listing) batch->listing = batch->owned = listing_create(&inventory->options, error);
    if (!batch->listing) return false;
    strata_view view = inventory->options.view;
    if (inventory->input->kind->view_listed &&
        (view == STRATA_VIEW_ASM || view == STRATA_VIEW_MACHINE))
        return add_all_at_once(batch, inventory, indexes, count, task, error);
    for (size_t i = 0; i < count; i++) {
        batch->sections[i] = STRATA_NONE;
        if (indexes[i] == STRATA_NONE) continue;
        const Function *function = inventory->functions.items[indexes[i]];
        if (!batch->owned) batch->sections[i] = find_in_whole(inventory, function);
        else if (!add_to_batch(batch, i, inventory, function, task, error)) return false;
    }
    return !batch->owned || listing_finish(batch->owned, error);
}

bool batch_init_range(ListingBatch *batch, const Inventory *inventory, size_t first, size_t count,
                      const Task *task, Error *error) {
    uint32_t indexes[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) indexes[i] = (uint32_t)(first + i);
    return batch_init(batch, inventory, indexes, count, task, error);
}

bool batch_analyze(ListingBatch *batch, Error *error) {
    return !batch->owned || listing_analyze(batch->owned, error);
}

void batch_deinit(ListingBatch *batch) {
    strata_listing_destroy(batch->owned);
}

typedef struct {
    size_t total;
    BatchJob *job;
    void *context;
    const char *activity;
    const Task *task;
    pthread_mutex_t lock;
    size_t done;
    Error failure;
} BatchRun;

static void run_batch(void *context, size_t index, unsigned worker) {
    (void)worker;
    BatchRun *run = context;
    pthread_mutex_lock(&run->lock);
    bool has_failed = run->failure.status != STRATA_OK;
    pthread_mutex_unlock(&run->lock);
    if (has_failed) return;

    size_t first = index * BATCH_SIZE, count = MIN(BATCH_SIZE, run->total - first);
    Error problem = {0};
    bool worked =
        task_continue(run->task, &problem) && run->job(run->context, first, count, &problem);
    pthread_mutex_lock(&run->lock);
    if (!worked && run->failure.status == STRATA_OK) error_move(&run->failure, &problem);
    size_t done = run->done += count;
    pthread_mutex_unlock(&run->lock);
    strata_error_clear(&problem);
    task_progress(run->task, run->activity, done, run->total);
}

bool for_each_batch(size_t total, BatchJob *job, void *context, const char *activity,
                    const Task *task, Error *error) {
    BatchRun run = {total, job, context, activity, task, .lock = PTHREAD_MUTEX_INITIALIZER};
    parallel_for((total + BATCH_SIZE - 1) / BATCH_SIZE, parallel_core_count(), run_batch, &run);
    pthread_mutex_destroy(&run.lock);
    if (run.failure.status == STRATA_OK) return true;
    error_move(error, &run.failure);
    return false;
}
