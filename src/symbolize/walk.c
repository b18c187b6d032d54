/* Visits all of a module's code, by asking each address for its place and for where that ends. */
#include "symbolize/crew.h"

typedef struct {
    Module *module;
    const ModuleWalker *walker;
    Crew crew;
    Dwarf *dwarf;
    ARRAY(Range) segments; /* each `value` is a unit; sorted by that, then by address */
    ARRAY(size_t) firsts;  /* where each unit's segments start, and where the last's end */
} Walk;

static void read_units(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)index, (void)worker;
    Walk *walk = context;
    walk->dwarf = debug_info_dwarf(&walk->module->debug_info, workspace);
    if (walk->dwarf) dwarf_map_listed_units(walk->dwarf, workspace);
}

static int compare_segments(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->start, b->start);
}

/* Cuts [start, end) where the unit changes, and keeps the listed parts or the others. */
static bool add_segments(Walk *walk, uint64_t start, uint64_t end, bool listed) {
    const Dwarf *dwarf = walk->dwarf;
    for (uint64_t until; start < end; start = until) {
        until = end;
        UnitId unit = NO_UNIT;
        if (dwarf) {
            range_map_limit(&dwarf->listed, start, &until);
            unit = dwarf_listed_unit_at(dwarf, start);
        }
        if ((unit != NO_UNIT) != listed) continue;
        if (dwarf && !listed) {
            range_map_limit(&dwarf->unlisted, start, &until);
            unit = dwarf_unlisted_unit_at(dwarf, start);
        }
        if (!array_push(&walk->segments, (Range){start, until, .value = unit})) return false;
    }
    return true;
}

static bool plan(Walk *walk, bool listed) {
    const RangeMap *code = &walk->module->code;
    walk->segments.count = walk->firsts.count = 0;
    for (size_t i = 0; i + 1 < code->count; i++)
        if (code->values[i] != RANGE_NONE &&
            !add_segments(walk, code->starts[i], code->starts[i + 1], listed))
            return false;
    array_sort(&walk->segments, compare_segments);

    DebugInfo *info = &walk->module->debug_info;
    uint64_t reach = 0;
    for (size_t i = 0; i < walk->segments.count; i++) {
        UnitId unit = walk->segments.items[i].value;
        if (i && unit == walk->segments.items[i - 1].value) continue;
        if (!array_push(&walk->firsts, i)) return false;
        uint64_t unit_end = walk->dwarf ? debug_info_expect_unit(info, unit) : 0;
        reach = MAX(reach, unit_end);
    }
    return array_push(&walk->firsts, walk->segments.count) &&
           (!walk->dwarf || debug_info_plan(info, reach, &walk->crew.prefetches));
}

static void walk_unit(void *context, size_t index, unsigned worker, Workspace *workspace) {
    const Walk *walk = context;
    const ModuleWalker *walker = walk->walker;
    const Range *segment = &walk->segments.items[walk->firsts.items[index]];
    const Range *end = walk->segments.items + walk->firsts.items[index + 1];
    UnitId id = segment->value;
    Unit *unit = walk->dwarf ? dwarf_unit(walk->dwarf, id, workspace) : NULL;
    for (; segment < end; segment++) {
        for (uint64_t address = segment->start, until; address < segment->end; address = until) {
            until = segment->end;
            Finding finding;
            module_find(walk->module, unit, address, workspace, &until, &finding);
            Place place = module_place(walk->module, &finding);
            walker->visit(walker->context, worker, address, until, &place);
        }
    }
    if (walker->end_unit)
        walker->end_unit(walker->context, worker, unit ? !unit->is_damaged : id == NO_UNIT);
}

static void read_unlisted_units(void *context, size_t index, unsigned worker,
                                Workspace *workspace) {
    (void)index, (void)worker;
    const Walk *walk = context;
    if (walk->dwarf) dwarf_read_unlisted_units(walk->dwarf, workspace);
}

static bool walk_units(Walk *walk, bool listed, Error *error) {
    return crew_run(&walk->crew, NULL, 1, listed ? read_units : read_unlisted_units, walk, error) &&
           (plan(walk, listed) || FAIL_NO_MEMORY(error)) &&
           crew_run(&walk->crew, "reading units", walk->firsts.count - 1, walk_unit, walk, error);
}

bool module_walk(Module *module, const ModuleWalker *walker, const Task *task, Error *error) {
    Walk walk = {module, .walker = walker};
    crew_init(&walk.crew, module->symbolizer, task);
    /* Listed units go first: finding the others means inflating everything, with no work beside. */
    bool walked = walk_units(&walk, true, error) && walk_units(&walk, false, error);
    crew_deinit(&walk.crew);
    array_deinit(&walk.segments);
    array_deinit(&walk.firsts);
    return walked;
}
