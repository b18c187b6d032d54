#include "ir/passes/units.h"

#include "base/hash.h"

void ir_units_deinit(IrUnits *units) {
    for (size_t i = 0; i < units->all.count; i++) {
        ir_unit_set_state(units, units->all.items[i], (IrUnitState){0}, (IrUnitState){0});
        free(units->all.items[i]->history.ids);
    }
    array_deinit(&units->all);
    str_map_deinit(&units->namesakes);
    map_deinit(&units->children);
    map_deinit(&units->snapshots);
    buffer_deinit(&units->key);
    arena_deinit(&units->arena);
}

IrNamesakes *ir_find_namesakes(IrUnits *units, IrUnitKind kind, const IrProgram *program, IrId op,
                               Str suffix) {
    Buffer *key = &units->key;
    key->size = 0;
    buffer_char(key, (char)('a' + kind));
    ir_append_symbol(program, op, key);
    buffer_str(key, suffix);
    if (key->failed) return NULL;
    const MapValue *known = str_map_find(&units->namesakes, buffer_view(key));
    if (known) return known->pointer;

    Str copy = arena_str(&units->arena, buffer_view(key));
    IrNamesakes *namesakes = copy.data ? arena_new(&units->arena, IrNamesakes, 1) : NULL;
    MapValue *entry = namesakes ? str_map_insert(&units->namesakes, copy, NULL) : NULL;
    if (!entry) return NULL;
    *namesakes = (IrNamesakes){.kind = kind, .symbol = copy.data + 1};
    return entry->pointer = namesakes;
}

IrUnit *ir_add_unit(IrUnits *units, IrNamesakes *namesakes) {
    IrUnit *unit = arena_new(&units->arena, IrUnit, 1);
    if (!unit || !array_push(&units->all, unit)) return NULL;
    *unit = (IrUnit){.namesakes = namesakes, .last_twin = unit, .twin_number = 1};
    *(namesakes->last ? &namesakes->last->next_namesake : &namesakes->first) = unit;
    namesakes->orphan_count++;
    return namesakes->last = unit;
}

static uint64_t child_key(const IrUnit *module, const IrNamesakes *namesakes) {
    return hash_combine((uintptr_t)module, (uintptr_t)namesakes);
}

IrUnit *ir_find_child(const IrUnits *units, const IrUnit *module, const IrNamesakes *namesakes) {
    const MapValue *entry = map_find(&units->children, child_key(module, namesakes));
    return entry ? entry->pointer : NULL;
}

bool ir_add_child(IrUnits *units, IrUnit *module, IrUnit *unit) {
    MapValue *entry = map_insert(&units->children, child_key(module, unit->namesakes), NULL);
    if (!entry) return false;
    unit->parent = module;
    unit->is_outermost = false;
    unit->namesakes->orphan_count--;
    if (!entry->pointer) {
        entry->pointer = unit;
        return true;
    }
    IrUnit *last = ((IrUnit *)entry->pointer)->last_twin;
    while (last->twin) last = last->twin;
    last->twin = unit;
    unit->twin_number = last->twin_number + 1;
    return true;
}

bool ir_unit_is_within(const IrUnit *unit, const IrUnit *module) {
    while (unit && unit != module) unit = unit->parent;
    return unit != NULL;
}

IrSnapshot *ir_snapshot_create(IrProgram *program) {
    IrSnapshot *snapshot = malloc(sizeof *snapshot);
    if (snapshot) *snapshot = (IrSnapshot){.program = program, .holders = 1};
    else strata_ir_program_destroy(program);
    return snapshot;
}

void ir_snapshot_release(IrUnits *units, IrSnapshot *snapshot) {
    if (!snapshot || --snapshot->holders) return;
    MapValue *entry = map_find(&units->snapshots, snapshot->hash);
    if (entry && entry->pointer == snapshot) entry->pointer = NULL;
    strata_ir_program_destroy(snapshot->program);
    free(snapshot);
}

void ir_unit_set_state(IrUnits *units, IrUnit *unit, IrUnitState state, IrUnitState whole_state) {
    if (state.snapshot) {
        state.snapshot->holders++;
        if (state.snapshot->unit_count++ == 0) state.snapshot->root = unit;
        state.snapshot->units_left++;
    }
    if (whole_state.snapshot) whole_state.snapshot->holders++;
    if (unit->state.snapshot) unit->state.snapshot->units_left--;
    ir_snapshot_release(units, unit->state.snapshot);
    ir_snapshot_release(units, unit->whole_state.snapshot);
    unit->state = state;
    unit->whole_state = whole_state;
    unit->digest = unit->in_doubt_since = 0;
}
