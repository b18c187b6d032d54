/* Follows a function's flow of control, with what is known of its registers, to find the addresses
 * that it puts together and the tables that it jumps through.
 *
 * Each instruction is visited once, by the first path to reach it. That is enough, because a
 * compiler uses a part of an address only where every path has set it alike. */
#include "inputs/binary/value.h"

#include "base/hash.h"

enum { REGISTER_LOST = REGISTER_PUSHED - 1 };

typedef struct {
    CodeUnit *unit;
    size_t state; /* in `saved` */
} Path;

typedef struct {
    Disassembly *disassembly;
    ARRAY(State) saved;
    ARRAY(Path) paths;
    /* A call may never return, and what follows it be another path's. These wait their turn. */
    ARRAY(Path) after_calls;
    size_t next_after_call;
} Tracer;

static size_t save(Tracer *tracer, const State *state) {
    tracer->disassembly->arena.failed |= !array_push(&tracer->saved, *state);
    return tracer->saved.count - 1;
}

static void add_path(Tracer *tracer, CodeUnit *unit, size_t state) {
    if (unit && !unit->is_traced && !array_push(&tracer->paths, (Path){unit, state}))
        tracer->disassembly->arena.failed = true;
}

bool jump_table_target(const Image *image, const JumpTable *table, uint32_t index,
                       uint64_t *target) {
    uint64_t entry;
    if (!image_read(image, table->address + (uint64_t)index * table->entry_size, table->entry_size,
                    &entry))
        return false;
    if (table->is_signed) entry = (uint64_t)sign_extend(entry, table->entry_size);
    *target = image_code_address(image,
                                 image_wrap(image, table->origin + (entry << (table->shift & 63))));
    return true;
}

/* A case that can't happen may lead to the function's very end. */
static bool is_case(const Disassembly *disassembly, uint64_t target) {
    const CodeUnit *unit = disassembly_unit_at(disassembly, target),
                   *last = array_last(&disassembly->units);
    return unit ? unit->kind == CODE_UNIT_INSTRUCTION : target == last->address + last->size;
}

/* A table ends at its bound, or else at the first entry that does not lead into the function. One
 * that lies among the code ends before the code resumes. */
static uint32_t count_entries(const Disassembly *disassembly, const JumpTable *table,
                              uint32_t limit) {
    uint32_t count = 0;
    for (uint64_t target; count < (limit ? limit : MAX_LIMIT); count++) {
        const CodeUnit *holder =
            disassembly_unit_at(disassembly, table->address + (uint64_t)count * table->entry_size);
        if ((holder && holder->kind != CODE_UNIT_DATA) ||
            !jump_table_target(disassembly->image, table, count, &target) ||
            !is_case(disassembly, target))
            break;
    }
    return count;
}

static void follow_table(Tracer *tracer, Value entry, const State *state) {
    Disassembly *disassembly = tracer->disassembly;
    if (disassembly_table_at(disassembly, entry.table)) return;
    JumpTable table = {entry.table, entry.number, 0, entry.size, entry.shift, entry.is_signed};
    /* Almost any byte would pass for an entry, so a doubtful bound is better than none. */
    table.count = count_entries(disassembly, &table,
                                entry.limit || entry.size >= 4 ? entry.limit : state->last_limit);
    if (table.count == 0) return;
    MapValue *number = array_push(&disassembly->tables, table)
                           ? map_insert(&disassembly->table_numbers, table.address, NULL)
                           : NULL;
    if (number) number->number = disassembly->tables.count - 1;
    else disassembly->arena.failed = true;
    size_t saved = save(tracer, state);
    for (uint32_t i = table.count; i-- > 0;) {
        uint64_t target;
        if (jump_table_target(disassembly->image, &table, i, &target))
            add_path(tracer, disassembly_unit_at(disassembly, target), saved);
    }
}

typedef struct {
    Register bounded;
    uint32_t limit;
    bool holds_if_taken;
} Bound;

static Bound bound_of(const Effect *effect, const State *state) {
    static const Condition mirrored[] = {[WHEN_AT_LEAST] = WHEN_AT_MOST, [WHEN_BELOW] = WHEN_ABOVE};
    Condition condition = effect->condition;
    Bound bound = {state->compared, .limit = state->compared_to};
    if (effect->compared[0]) {
        Value left = state_get(state, effect->compared[0]),
              right = state_get(state, effect->compared[1]);
        bool is_mirrored = left.kind == VALUE_NUMBER;
        Value number = is_mirrored ? left : right;
        if (number.kind != VALUE_NUMBER || number.number >= MAX_LIMIT) return (Bound){0};
        bound = (Bound){effect->compared[is_mirrored], .limit = (uint32_t)number.number};
        if (is_mirrored) condition = mirrored[condition];
    }
    if (condition == WHEN_OTHER) return (Bound){0};
    bound.limit += condition == WHEN_ABOVE || condition == WHEN_AT_MOST;
    bound.holds_if_taken = condition == WHEN_AT_MOST || condition == WHEN_BELOW;
    return bound;
}

static void impose(State *state, Bound bound) {
    if (!bound.bounded) return;
    if (bound.bounded != REGISTER_LOST)
        state_set(state, bound.bounded, (Value){.limit = bound.limit});
    state->last_limit = bound.limit;
}

static void jump(Tracer *tracer, const CodeUnit *unit, Value destination, const State *state) {
    Disassembly *disassembly = tracer->disassembly;
    if (destination.kind == VALUE_LOADED && !destination.is_indexed)
        disassembly->jump_slot = destination.table;
    if (unit->facts.flow == FLOW_CALL) return;
    if (destination.kind == VALUE_LOADED && destination.is_indexed)
        follow_table(tracer, destination, state);
    CodeUnit *target = destination.kind == VALUE_ADDRESS && !destination.is_indexed
                           ? disassembly_unit_at(disassembly, destination.number)
                           : NULL;
    if (target && !target->is_traced) add_path(tracer, target, save(tracer, state));
}

/* Keeps a value that goes to the stack, and gives it back in `result` when it is loaded. */
static void follow_spills(const CodeUnit *unit, State *state, Value *result) {
    const Effect *effect = &unit->effect;
    uint16_t traits = unit->facts.traits;
    bool is_from_top = traits & (TRAIT_STACK_LOAD | TRAIT_STACK_STORE);
    int64_t offset =
        (int64_t)((uint64_t)effect->offset - (is_from_top ? (uint64_t)state->stack_size : 0));
    state->stack_size += effect->stack_growth;
    if (!effect->size || effect->index ||
        !(is_from_top || traits & (TRAIT_FRAME_LOAD | TRAIT_FRAME_STORE)))
        return;
    Spill *spill = NULL;
    for (Spill *other = state->spills; other < state->spills + MAX_SPILLS; other++)
        if (other->base ? other->base == effect->base && other->offset == offset : !spill)
            spill = other;
    if (!spill) return;
    if (traits & (TRAIT_STACK_STORE | TRAIT_FRAME_STORE) && !effect->stack_growth) {
        Value value = state_get(state, effect->stored);
        *spill = (Spill){value.kind == VALUE_PART ? effect->base : NO_REGISTER, offset, value};
    } else if (spill->base && effect->action == ACTION_LOAD && !effect->plus) {
        *result = spill->value;
    } else if (spill->base && effect->action == ACTION_LOAD) {
        *result = value_add_origin(state_get(state, effect->plus), 0, spill->value);
    }
}

static void write_results(const Disassembly *disassembly, const CodeUnit *unit, Value result,
                          State *state) {
    const Effect *effect = &unit->effect;
    const Register *results = disassembly->disassembler->results;
    follow_spills(unit, state, &result);
    if (effect->gets_pc) {
        state_set(state, effect->gets_pc, (Value){VALUE_PART, FORM_FROM_PC, .number = effect->pc});
        return;
    }
    for (size_t i = 0; unit->facts.flow == FLOW_CALL && results[i]; i++)
        state_set(state, results[i], (Value){0});
    /* A register that is overwritten after it was compared may live on in a copy. */
    if (effect->to && effect->to == state->compared) state->compared = REGISTER_LOST;
    for (size_t i = 0; i < MAX_WRITTEN && effect->written[i]; i++) {
        state_set(state, effect->written[i], (Value){0});
        if (effect->written[i] == state->compared) state->compared = REGISTER_LOST;
    }
    if (effect->to != REGISTER_PC) state_set(state, effect->to, result);
    if (effect->action == ACTION_COMPARE && (uint64_t)effect->offset < MAX_LIMIT) {
        state->compared = effect->base;
        state->compared_to = (uint32_t)effect->offset;
    }
}

static void execute(Tracer *tracer, CodeUnit *unit, State *state) {
    Bound bound = bound_of(&unit->effect, state);
    if (unit->effect.condition) state->compared = NO_REGISTER;
    if (unit->effect.to != REGISTER_PC) {
        write_results(tracer->disassembly, unit, evaluate_unit(tracer->disassembly, unit, state),
                      state);
    } else {
        State taken = *state;
        if (bound.holds_if_taken) impose(&taken, bound);
        jump(tracer, unit, evaluate_unit(tracer->disassembly, unit, &taken), &taken);
        write_results(tracer->disassembly, unit, (Value){0}, state);
    }
    if (!bound.holds_if_taken && unit->facts.flow != FLOW_NEXT) impose(state, bound);
}

static CodeUnit *unit_after(const Disassembly *disassembly, CodeUnit *unit) {
    uint64_t end = unit->address + unit->size;
    return unit < array_last(&disassembly->units) && unit[1].address == end
               ? unit + 1
               : disassembly_unit_at(disassembly, end);
}

static void follow_path(Tracer *tracer, CodeUnit *unit, State *state) {
    Disassembly *disassembly = tracer->disassembly;
    while (unit && !unit->is_traced && unit->kind != CODE_UNIT_DATA) {
        unit->is_traced = true;
        execute(tracer, unit, state);
        if (!instruction_falls_through(&unit->facts)) return;
        CodeUnit *next = unit_after(disassembly, unit);
        if (next && unit->facts.flow == FLOW_CALL && !unit->effect.gets_pc) {
            disassembly->arena.failed |=
                !array_push(&tracer->after_calls, (Path){next, save(tracer, state)});
            return;
        }
        unit = next;
    }
}

static bool take_path(Tracer *tracer, Path *path) {
    if (tracer->disassembly->arena.failed) return false;
    if (tracer->paths.count) *path = tracer->paths.items[--tracer->paths.count];
    else if (tracer->next_after_call < tracer->after_calls.count)
        *path = tracer->after_calls.items[tracer->next_after_call++];
    else return false;
    return true;
}

static int compare_addresses(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void disassembly_gather_addresses(Disassembly *disassembly, bool only_taken, Addresses *addresses) {
    for (size_t i = 0; i < 2 * disassembly->units.count; i++) {
        const Reference *reference = disassembly_reference(disassembly, i);
        if (reference->has_address && !(only_taken && reference->size))
            disassembly->arena.failed |= !array_push(addresses, reference->address);
    }
    array_sort(addresses, compare_addresses);
}

/* With no bound, a table may have run on into whatever lies next. */
static void trim_tables(Disassembly *disassembly) {
    Addresses all = {0};
    if (disassembly->tables.count) disassembly_gather_addresses(disassembly, false, &all);
    for (size_t i = 0; i < disassembly->tables.count; i++) {
        JumpTable *table = &disassembly->tables.items[i];
        size_t next =
            count_at_or_below(all.items, all.count, table->address + table->entry_size - 1);
        if (next == all.count) continue;
        uint64_t entries = (all.items[next] - table->address) / table->entry_size;
        table->count = (uint32_t)MIN(entries, table->count);
    }
    array_deinit(&all);
}

/* Where paths meet, only the first one's high part was seen to be completed. Those of the others
 * have the same value, and may have the same name. */
static void share_high_parts(Disassembly *disassembly) {
    Map named = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (CodeUnit *unit = disassembly->units.items;
             unit < disassembly->units.items + disassembly->units.count; unit++) {
            const Effect *effect = &unit->effect;
            if (effect->action != ACTION_PART || effect->form == FORM_LOW) continue;
            uint64_t value = (uint64_t)effect->offset + (effect->base ? effect->pc : 0);
            MapValue *twin = map_insert(&named, hash_combine(value, effect->to), NULL);
            if (!twin) disassembly->arena.failed = true;
            else if (unit->reference.has_address) twin->pointer = unit;
            else if (twin->pointer && effect->base)
                unit->reference = ((CodeUnit *)twin->pointer)->reference;
        }
    }
    map_deinit(&named);
}

void disassembly_trace(Disassembly *disassembly, bool is_stub) {
    const Image *image = disassembly->image;
    Tracer tracer = {.disassembly = disassembly};
    State start = {0};
    if (image->base && (is_stub || image->file->machine == MACHINE_RISCV))
        state_set(&start, disassembly->disassembler->base_register,
                  (Value){VALUE_PART, FORM_FROM_BASE, .number = image->base});
    /* After the entry come the places that no path reaches, such as exception handlers. */
    for (size_t i = 0; i < disassembly->units.count; i++) {
        if (disassembly->units.items[i].is_traced) continue;
        State state = start;
        follow_path(&tracer, &disassembly->units.items[i], &state);
        for (Path path; take_path(&tracer, &path);) {
            state = tracer.saved.items[path.state];
            follow_path(&tracer, path.unit, &state);
        }
        tracer.saved.count = tracer.after_calls.count = tracer.next_after_call = 0;
    }
    trim_tables(disassembly);
    if (!image->file->is_relocatable && disassembly->units.count) share_high_parts(disassembly);
    array_deinit(&tracer.saved);
    array_deinit(&tracer.paths);
    array_deinit(&tracer.after_calls);
}
