/* Numbers the values in registers and spill slots, so that a copy, a spill and a reload all have
 * the number of what they came from. */
#include "analysis/dataflow.h"
#include "analysis/variables/bindings.h"

/* An interpreter's computed gotos could make the product of its blocks and its locations. */
#define MAX_PHI_INPUTS ((size_t)1 << 22)
#define MAX_PHI_ROUNDS 16
#define MAX_SUM_CHAIN 64

static size_t location_count(const NamedFunction *function) {
    return FIRST_SLOT + function->slots.count;
}

static ValueId held_in(const ValueId *values, Register family) {
    return family < FIRST_SLOT ? values[family] : 0;
}

/* What a store leaves in each slot that it touches is a new value. */
static void overwrite_slots(const NamedFunction *function, uint32_t index, ValueId *values) {
    const MachineOperation *operation = &function->operations.items[index];
    if (!operation->is_stack_access || !(operation->memory_access & ACCESS_WRITE)) return;
    int64_t start = operation->stack.offset, size = operation->computation.size;
    for (unsigned i = 0; i < function->slots.count; i++) {
        const SpillSlot *slot = &function->slots.items[i];
        if (slot->address.anchor == operation->stack.anchor &&
            slot->address.offset + slot->size > start &&
            (!size || slot->address.offset < start + size))
            values[FIRST_SLOT + i] = value_made_by(index, FIRST_SLOT + i);
    }
}

/* An int keeps its number when it is widened, since it is still the same variable. */
static bool keeps_value(const Computation *computation, unsigned size) {
    return size >= 4 && !computation->is_conditional;
}

static void step(const NamedFunction *function, uint32_t index, ValueId *values) {
    MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    operation->base = held_in(values, computation->base);
    operation->index = held_in(values, computation->index);
    operation->plus = held_in(values, computation->plus);
    bool stores = computation->action == ACTION_STORE;
    operation->stored[0] = held_in(values, computation->stored);
    operation->stored[1] = stores ? held_in(values, computation->second) : 0;

    RegisterSet written = operation->written;
    for (Register family; (family = register_set_take(&written));)
        values[family] = value_made_by(index, family);
    overwrite_slots(function, index, values);

    Register targets[] = {computation->to, stores ? NO_REGISTER : computation->second};
    if (computation->action == ACTION_COPY && keeps_value(computation, computation->size) &&
        operation->base && !operation->stack.anchor && targets[0] && targets[0] < FIRST_SLOT)
        values[targets[0]] = operation->base;
    for (size_t part = 0; part < 2; part++) {
        unsigned slot = operation->slots[part];
        operation->slot_values[part] = slot ? values[slot] : 0;
        bool is_whole = slot && !computation->is_conditional;
        if (is_whole && stores && operation->stored[part]) values[slot] = operation->stored[part];
        if (is_whole && computation->action == ACTION_LOAD && !computation->plus && targets[part] &&
            targets[part] < FIRST_SLOT)
            values[targets[part]] = values[slot];
        operation->results[part] = held_in(values, targets[part]);
    }
}

static void start(void *context, uint32_t block, void *state) {
    const NamedFunction *function = context;
    function->entries[block - function->graph.first] = true;
    for (unsigned i = 1; i < location_count(function); i++)
        ((ValueId *)state)[i] = value_at_block(block - function->graph.first, i);
}

static void transfer(void *context, uint32_t block, void *state) {
    const NamedFunction *function = context;
    const uint32_t *starts = &function->block_starts.items[block - function->graph.first];
    for (uint32_t i = starts[0]; i < starts[1]; i++) step(function, i, state);
}

static bool join(void *context, uint32_t block, void *into, const void *from) {
    const NamedFunction *function = context;
    ValueId *ours = into, phi = value_at_block(block - function->graph.first, 0), changes = 0;
    for (ValueId i = 1, count = (ValueId)location_count(function); i < count; i++) {
        ValueId joined = ours[i] == ((const ValueId *)from)[i] ? ours[i] : phi | i;
        changes |= joined ^ ours[i];
        ours[i] = joined;
    }
    return changes;
}

typedef struct {
    NamedFunction *function;
    const DataflowSolution *solution;
    ValueId *last_inputs; /* for each block and location, to leave out the commonest repeats */
} PhiGatherer;

static void add_phi_inputs(const PhiGatherer *gatherer, uint32_t block, const ValueId *values) {
    NamedFunction *function = gatherer->function;
    const Block *lines = &function->graph.blocks[function->graph.first + block];
    uint32_t end = function->block_starts.items[block + 1];
    size_t count = location_count(function);
    for (uint32_t e = 0; e < lines->successor_count; e++) {
        uint32_t next = lines->successors[e].block - function->graph.first;
        const ValueId *joined = dataflow_state(gatherer->solution, lines->successors[e].block);
        ValueId *last = &gatherer->last_inputs[next * count];
        for (unsigned i = 1; i < count; i++) {
            ValueId phi = value_at_block(next, i);
            if (joined[i] != phi || values[i] == phi || values[i] == last[i]) continue;
            if (next == 0) register_set_add(&function->changed_at_entry, i);
            PhiInput input = {phi, last[i] = values[i], end ? end - 1 : 0};
            if (function->phi_inputs.count == MAX_PHI_INPUTS ||
                !function_check(function, array_push(&function->phi_inputs, input)))
                return;
        }
    }
}

static int compare_inputs(const void *left, const void *right) {
    const PhiInput *a = left, *b = right;
    return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->operation, b->operation);
}

/* A phi's place in a table that has an entry for each block and location. */
static size_t phi_index(const NamedFunction *function, ValueId phi) {
    return value_origin(phi) * location_count(function) + value_location(phi);
}

/* A counting sort by phi, and then a sort of each phi's few inputs. `places` is such a table. */
static bool sort_inputs(NamedFunction *function, uint32_t *places, size_t place_count) {
    size_t count = function->phi_inputs.count;
    if (count == 0) return true;
    PhiInput *inputs = function->phi_inputs.items, *sorted = calloc(count, sizeof *sorted);
    if (!sorted) return false;
    memset(places, 0, place_count * sizeof *places);
    for (size_t i = 0; i < count; i++) places[phi_index(function, inputs[i].phi)]++;
    for (size_t i = 1; i < place_count; i++) places[i] += places[i - 1];
    for (size_t i = 0; i < count; i++)
        sorted[--places[phi_index(function, inputs[i].phi)]] = inputs[i];
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].phi == sorted[first].phi) end++;
        if (end - first > 1) qsort(sorted + first, end - first, sizeof *sorted, compare_inputs);
    }
    memcpy(inputs, sorted, count * sizeof *sorted);
    free(sorted);
    return true;
}

static ValueId replaced(const NamedFunction *function, ValueId value) {
    for (ValueId other;
         value & VALUE_AT_BLOCK && (other = function->replacements[phi_index(function, value)]);)
        value = other;
    return value;
}

/* The one value that all of a phi's inputs are, but for itself; else 0. */
static ValueId sole_input(const NamedFunction *function, const PhiInput *input,
                          const PhiInput *end) {
    ValueId sole = 0;
    for (; input < end; input++) {
        ValueId value = replaced(function, input->value);
        if (value == input->phi || value == sole) continue;
        if (sole) return 0;
        sole = value;
    }
    return sole;
}

/* The engine makes a phi wherever a location held two values in the course of its work, even if all
 * paths bring the same one in the end. A block where paths begin has inputs that are not listed. */
static void replace_needless_phis(NamedFunction *function) {
    const bool *is_entry = function->entries;
    const PhiInput *all = function->phi_inputs.items, *all_end = all + function->phi_inputs.count;
    bool has_changed = function->phi_inputs.count > 0;
    for (int round = 0; has_changed && round < MAX_PHI_ROUNDS; round++) {
        has_changed = false;
        for (const PhiInput *input = all, *end = all; input < all_end; input = end) {
            while (end < all_end && end->phi == input->phi) end++;
            ValueId *replacement = &function->replacements[phi_index(function, input->phi)];
            if (is_entry[value_origin(input->phi)] || *replacement) continue;
            *replacement = sole_input(function, input, end);
            has_changed |= *replacement != 0;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < function->phi_inputs.count; i++) {
        PhiInput input = all[i];
        input.value = replaced(function, input.value);
        if (input.value != input.phi && !is_entry[value_origin(input.phi)])
            function->phi_inputs.items[kept++] = input;
    }
    function->phi_inputs.count = kept;
}

static bool find_phis(NamedFunction *function, const DataflowSolution *solution, ValueId *values) {
    uint32_t blocks = graph_size(function->graph);
    PhiGatherer gatherer = {function, solution, calloc(blocks, solution->state_size)};
    if (!function_check(function, gatherer.last_inputs)) return false;
    for (uint32_t block = 0; block < blocks; block++) {
        memcpy(values, dataflow_state(solution, function->graph.first + block),
               solution->state_size);
        transfer(function, function->graph.first + block, values);
        add_phi_inputs(&gatherer, block, values);
    }
    /* With some inputs missing, no phi can be trusted to have all of its own. */
    if (function->phi_inputs.count == MAX_PHI_INPUTS) function->phi_inputs.count = 0;
    /* The one table serves each step in turn. */
    function_check(function,
                   sort_inputs(function, gatherer.last_inputs, blocks * location_count(function)));
    function->replacements = memset(gatherer.last_inputs, 0, blocks * solution->state_size);
    if (function->arena.failed) return false;
    replace_needless_phis(function);
    return !function->arena.failed;
}

static void walk_operations(NamedFunction *function, const DataflowSolution *solution) {
    BindingWalk walk = {.function = function};
    for (uint32_t block = 0; block < graph_size(function->graph); block++) {
        ValueId *values = dataflow_state(solution, function->graph.first + block);
        for (size_t i = 1; i < location_count(function); i++)
            values[i] = replaced(function, values[i]);
        for (uint32_t i = function->block_starts.items[block];
             i < function->block_starts.items[block + 1]; i++) {
            bindings_visit(&walk, i, values);
            step(function, i, values);
        }
    }
    bindings_finish(&walk);
}

bool number_values(NamedFunction *function) {
    DataflowProblem problem = {.state_size = location_count(function) * sizeof(ValueId),
                               .context = function,
                               .start = start,
                               .transfer = transfer,
                               .join = join};
    ValueId *values = arena_new(&function->arena, ValueId, location_count(function));
    function->entries = arena_new(&function->arena, bool, graph_size(function->graph));
    if (!values || !function->entries) return false;
    DataflowSolution solution;
    DataflowStatus status = dataflow_solve(function->graph, &problem, &solution);
    bool is_solved = function_check(function, status != DATAFLOW_NO_MEMORY) &&
                     status == DATAFLOW_SOLVED && find_phis(function, &solution, values);
    if (is_solved) walk_operations(function, &solution);
    dataflow_solution_deinit(&solution);
    free(function->replacements);
    function->replacements = NULL;
    return is_solved && function->work_left && !function->arena.failed;
}

const MachineOperation *value_definition(const NamedFunction *function, ValueId value) {
    return value && !(value & VALUE_AT_BLOCK) ? &function->operations.items[value_origin(value)]
                                              : NULL;
}

ValueId value_less_constant(const NamedFunction *function, ValueId value, int64_t *offset) {
    for (int links = 0; links < MAX_SUM_CHAIN; links++) {
        const MachineOperation *operation = value_definition(function, value);
        if (!operation || operation->computation.is_conditional) break;
        const Computation *computation = &operation->computation;
        bool is_result = value_location(value) == computation->to;
        if (!is_result && computation->base_change && value_location(value) == computation->base) {
            *offset = wrapping_sum(*offset, computation->base_change);
        } else if (is_result && !computation->symbol.size && !operation->stack.anchor &&
                   !operation->has_unknown_address && !computation->index &&
                   (computation->action == ACTION_SUM || computation->action == ACTION_NUMBER)) {
            *offset = wrapping_sum(*offset, computation->offset);
        } else {
            break;
        }
        value = operation->base;
    }
    return value;
}

const PhiInput *phi_inputs_of(const NamedFunction *function, ValueId value, const PhiInput **end) {
    const PhiInput *first = function->phi_inputs.items;
    size_t count = value & VALUE_AT_BLOCK ? function->phi_inputs.count : 0, low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (first[middle].phi < value) low = middle + 1;
        else high = middle;
    }
    size_t last = low;
    while (last < count && first[last].phi == value) last++;
    *end = first ? first + last : NULL;
    return first ? first + low : NULL;
}
