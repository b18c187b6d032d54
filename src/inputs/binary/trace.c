/* Follows a function's flow of control, with what is known of its registers, to find the addresses
 * that it puts together and the tables that it jumps through.
 *
 * Each instruction is visited once, by the first path to reach it. That is enough, because a
 * compiler uses a part of an address only where every path has set it alike. */
#include "inputs/binary/value.h"

#include "base/hash.h"

enum { REGISTER_LOST = REGISTER_PUSHED - 1 };

typedef struct {
    Step *step;
    size_t state; /* in `saved` */
} Path;

typedef struct {
    Body *body;
    ARRAY(State) saved;
    ARRAY(Path) paths;
    /* A call may never return, and what follows it be another path's. These wait their turn. */
    ARRAY(Path) after_calls;
    size_t next_after_call;
} Tracer;

static size_t save(Tracer *tracer, const State *state) {
    tracer->body->arena.failed |= !array_push(&tracer->saved, *state);
    return tracer->saved.count - 1;
}

static void add_path(Tracer *tracer, Step *step, size_t state) {
    if (step && !step->is_traced && !array_push(&tracer->paths, (Path){step, state}))
        tracer->body->arena.failed = true;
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
static bool is_case(const Body *body, uint64_t target) {
    const Step *step = body_step_at(body, target), *last = array_last(&body->steps);
    return step ? step->kind == STEP_INSTRUCTION : target == last->address + last->size;
}

/* A table ends at its bound, or else at the first entry that does not lead into the function. One
 * that lies among the code ends before the code resumes. */
static uint32_t count_entries(const Body *body, const JumpTable *table, uint32_t limit) {
    uint32_t count = 0;
    for (uint64_t target; count < (limit ? limit : MAX_LIMIT); count++) {
        const Step *holder =
            body_step_at(body, table->address + (uint64_t)count * table->entry_size);
        if ((holder && holder->kind != STEP_DATA) ||
            !jump_table_target(body->image, table, count, &target) || !is_case(body, target))
            break;
    }
    return count;
}

static void follow_table(Tracer *tracer, Value entry, const State *state) {
    Body *body = tracer->body;
    if (body_table_at(body, entry.table)) return;
    JumpTable table = {entry.table, entry.number, 0, entry.size, entry.shift, entry.is_signed};
    /* Almost any byte would pass for an entry, so a doubtful bound is better than none. */
    table.count = count_entries(body, &table,
                                entry.limit || entry.size >= 4 ? entry.limit : state->last_limit);
    if (table.count == 0) return;
    MapValue *number = array_push(&body->tables, table)
                           ? map_insert(&body->table_numbers, table.address, NULL)
                           : NULL;
    if (number) number->number = body->tables.count - 1;
    else body->arena.failed = true;
    size_t saved = save(tracer, state);
    for (uint32_t i = table.count; i-- > 0;) {
        uint64_t target;
        if (jump_table_target(body->image, &table, i, &target))
            add_path(tracer, body_step_at(body, target), saved);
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

static void jump(Tracer *tracer, const Step *step, Value destination, const State *state) {
    Body *body = tracer->body;
    if (destination.kind == VALUE_LOADED && !destination.is_indexed)
        body->jump_slot = destination.table;
    if (step->facts.flow == FLOW_CALL) return;
    if (destination.kind == VALUE_LOADED && destination.is_indexed)
        follow_table(tracer, destination, state);
    Step *target = destination.kind == VALUE_ADDRESS && !destination.is_indexed
                       ? body_step_at(body, destination.number)
                       : NULL;
    if (target && !target->is_traced) add_path(tracer, target, save(tracer, state));
}

/* Keeps a value that goes to the stack, and gives it back in `result` when it is loaded. */
static void follow_spills(const Step *step, State *state, Value *result) {
    const Effect *effect = &step->effect;
    uint16_t traits = step->facts.traits;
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

static void write_results(const Body *body, const Step *step, Value result, State *state) {
    const Effect *effect = &step->effect;
    const Register *results = body->disassembler->results;
    follow_spills(step, state, &result);
    if (effect->gets_pc) {
        state_set(state, effect->gets_pc, (Value){VALUE_PART, FORM_FROM_PC, .number = effect->pc});
        return;
    }
    for (size_t i = 0; step->facts.flow == FLOW_CALL && results[i]; i++)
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

static void execute(Tracer *tracer, Step *step, State *state) {
    Bound bound = bound_of(&step->effect, state);
    if (step->effect.condition) state->compared = NO_REGISTER;
    if (step->effect.to != REGISTER_PC) {
        write_results(tracer->body, step, evaluate_step(tracer->body, step, state), state);
    } else {
        State taken = *state;
        if (bound.holds_if_taken) impose(&taken, bound);
        jump(tracer, step, evaluate_step(tracer->body, step, &taken), &taken);
        write_results(tracer->body, step, (Value){0}, state);
    }
    if (!bound.holds_if_taken && step->facts.flow != FLOW_NEXT) impose(state, bound);
}

static Step *step_after(const Body *body, Step *step) {
    uint64_t end = step->address + step->size;
    return step < array_last(&body->steps) && step[1].address == end ? step + 1
                                                                     : body_step_at(body, end);
}

static void follow_path(Tracer *tracer, Step *step, State *state) {
    Body *body = tracer->body;
    while (step && !step->is_traced && step->kind != STEP_DATA) {
        step->is_traced = true;
        execute(tracer, step, state);
        if (!instruction_falls_through(&step->facts)) return;
        Step *next = step_after(body, step);
        if (next && step->facts.flow == FLOW_CALL && !step->effect.gets_pc) {
            body->arena.failed |=
                !array_push(&tracer->after_calls, (Path){next, save(tracer, state)});
            return;
        }
        step = next;
    }
}

static bool take_path(Tracer *tracer, Path *path) {
    if (tracer->body->arena.failed) return false;
    if (tracer->paths.count) *path = tracer->paths.items[--tracer->paths.count];
    else if (tracer->next_after_call < tracer->after_calls.count)
        *path = tracer->after_calls.items[tracer->next_after_call++];
    else return false;
    return true;
}

static int compare_addresses(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void body_gather_addresses(Body *body, bool only_taken, Addresses *addresses) {
    for (size_t i = 0; i < 2 * body->steps.count; i++) {
        const Reference *reference = body_reference(body, i);
        if (reference->has_address && !(only_taken && reference->size))
            body->arena.failed |= !array_push(addresses, reference->address);
    }
    array_sort(addresses, compare_addresses);
}

/* With no bound, a table may have run on into whatever lies next. */
static void trim_tables(Body *body) {
    Addresses all = {0};
    if (body->tables.count) body_gather_addresses(body, false, &all);
    for (size_t i = 0; i < body->tables.count; i++) {
        JumpTable *table = &body->tables.items[i];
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
static void share_high_parts(Body *body) {
    Map named = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (Step *step = body->steps.items; step < body->steps.items + body->steps.count; step++) {
            const Effect *effect = &step->effect;
            if (effect->action != ACTION_PART || effect->form == FORM_LOW) continue;
            uint64_t value = (uint64_t)effect->offset + (effect->base ? effect->pc : 0);
            MapValue *twin = map_insert(&named, hash_combine(value, effect->to), NULL);
            if (!twin) body->arena.failed = true;
            else if (step->reference.has_address) twin->pointer = step;
            else if (twin->pointer && effect->base)
                step->reference = ((Step *)twin->pointer)->reference;
        }
    }
    map_deinit(&named);
}

void body_trace(Body *body, bool is_stub) {
    const Image *image = body->image;
    Tracer tracer = {.body = body};
    State start = {0};
    if (image->base && (is_stub || image->file->machine == EM_RISCV))
        state_set(&start, body->disassembler->base_register,
                  (Value){VALUE_PART, FORM_FROM_BASE, .number = image->base});
    /* After the entry come the places that no path reaches, such as exception handlers. */
    for (size_t i = 0; i < body->steps.count; i++) {
        if (body->steps.items[i].is_traced) continue;
        State state = start;
        follow_path(&tracer, &body->steps.items[i], &state);
        for (Path path; take_path(&tracer, &path);) {
            state = tracer.saved.items[path.state];
            follow_path(&tracer, path.step, &state);
        }
        tracer.saved.count = tracer.after_calls.count = tracer.next_after_call = 0;
    }
    trim_tables(body);
    if (image->file->type != ET_REL && body->steps.count) share_high_parts(body);
    array_deinit(&tracer.saved);
    array_deinit(&tracer.paths);
    array_deinit(&tracer.after_calls);
}
