/* Visits all of a module's code, by asking each address for its place and for where that ends. */
#include "symbolize/workers.h"

typedef struct {
    Module *module;
    const ModuleWalker *walker;
    WorkerPool pool;
    DebugInfo *info;       /* or NULL */
    UnitSet set;           /* the units being visited */
    ARRAY(Range) segments; /* each `value` is a unit; sorted by that, then by address */
    ARRAY(size_t) firsts;  /* where each unit's segments start, and where the last's end */
} ModuleWalk;

static void read_units(void *context, size_t index, unsigned worker, DebugParser *parser) {
    (void)index, (void)worker;
    ModuleWalk *walk = context;
    walk->info = module_debug_info(walk->module, parser);
    if (walk->info) debug_info_read_units(walk->info, walk->set, EVERY_ADDRESS, parser);
}

static int compare_segments(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->start, b->start);
}

static UnitId unit_at(const ModuleWalk *walk, UnitSet set, uint64_t address, uint64_t *until) {
    return walk->info ? debug_info_find_unit(walk->info, set, address, &(size_t){0}, until)
                      : NO_UNIT;
}

/* Cuts [start, end) where the unit changes, and keeps the listed parts or all the others. */
static bool add_segments(ModuleWalk *walk, uint64_t start, uint64_t end) {
    for (uint64_t until; start < end; start = until) {
        until = end;
        UnitId unit = unit_at(walk, UNITS_LISTED, start, &until);
        if ((unit != NO_UNIT) != (walk->set == UNITS_LISTED)) continue;
        if (walk->set == UNITS_UNLISTED) unit = unit_at(walk, UNITS_UNLISTED, start, &until);
        if (!array_push(&walk->segments, (Range){start, until, .value = unit})) return false;
    }
    return true;
}

static bool plan(ModuleWalk *walk) {
    const RangeMap *code = &walk->module->code;
    walk->segments.count = walk->firsts.count = 0;
    for (size_t i = 0; i + 1 < code->count; i++)
        if (code->values[i] != RANGE_NONE &&
            !add_segments(walk, code->starts[i], code->starts[i + 1]))
            return false;
    array_sort(&walk->segments, compare_segments);

    uint64_t reach = 0;
    for (size_t i = 0; i < walk->segments.count; i++) {
        UnitId unit = walk->segments.items[i].value;
        if (i && unit == walk->segments.items[i - 1].value) continue;
        if (!array_push(&walk->firsts, i)) return false;
        uint64_t unit_end = walk->info ? prefetch_expect_unit(walk->info, unit) : 0;
        reach = MAX(reach, unit_end);
    }
    return array_push(&walk->firsts, walk->segments.count) &&
           (!walk->info || prefetch_plan(walk->info, reach, &walk->pool.prefetches));
}

static void walk_unit(void *context, size_t index, unsigned worker, DebugParser *parser) {
    const ModuleWalk *walk = context;
    const ModuleWalker *walker = walk->walker;
    const Range *segment = &walk->segments.items[walk->firsts.items[index]];
    const Range *end = walk->segments.items + walk->firsts.items[index + 1];
    UnitId id = segment->value;
    DebugUnit *unit = walk->info ? debug_info_unit(walk->info, id, parser) : NULL;
    for (; segment < end; segment++) {
        for (uint64_t address = segment->start, until; address < segment->end; address = until) {
            until = segment->end;
            CompactPlace compact;
            module_locate(walk->module, unit, address, parser, &until, &compact);
            Place place = module_place(walk->module, &compact);
            walker->visit(walker->context, worker, address, until, &place);
        }
    }
    if (walker->end_unit)
        walker->end_unit(walker->context, worker, unit ? !unit->is_damaged : id == NO_UNIT);
}

static bool walk_units(ModuleWalk *walk, UnitSet set, Error *error) {
    walk->set = set;
    return worker_pool_run(&walk->pool, NULL, 1, read_units, walk, error) &&
           (plan(walk) || FAIL_NO_MEMORY(error)) &&
           worker_pool_run(&walk->pool, "reading units", walk->firsts.count - 1, walk_unit, walk,
                           error);
}

bool module_walk(Module *module, const ModuleWalker *walker, const Task *task, Error *error) {
    ModuleWalk walk = {module, .walker = walker};
    worker_pool_init(&walk.pool, module->symbolizer, task);
    /* Listed units go first: finding the others means inflating everything, with no work beside. */
    bool walked =
        walk_units(&walk, UNITS_LISTED, error) && walk_units(&walk, UNITS_UNLISTED, error);
    worker_pool_deinit(&walk.pool);
    array_deinit(&walk.segments);
    array_deinit(&walk.firsts);
    return walked;
}
