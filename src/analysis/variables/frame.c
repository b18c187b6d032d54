/* Finds which registers point into the stack, where on it the variables are, and which of the rest
 * of it is spill slots.
 *
 * Call-frame information says where the frame is as seen from one register. The others, and all of
 * them where there is no such information, are followed from the function's entry. */
#include "analysis/dataflow.h"
#include "analysis/variables/function.h"

typedef struct {
    StackAddress registers[FIRST_SLOT];
} FrameState;

static bool is_same_address(StackAddress a, StackAddress b) {
    return a.anchor == b.anchor && a.offset == b.offset;
}

static StackAddress held_in(const FrameState *state, Register family) {
    return family < FIRST_SLOT ? state->registers[family] : (StackAddress){0};
}

static StackAddress anchor_at(uint32_t operation) {
    return (StackAddress){FIRST_OPERATION_ANCHOR + operation, 0};
}

static void apply_frame_rule(const NamedFunction *function, const MachineOperation *operation,
                             FrameState *state) {
    FrameRule rule;
    if (!operation->has_own_address ||
        !module_frame_rule(function->module, operation->address, &rule))
        return;
    Register family = register_named(function->convention->tokenizer, str_of(rule.base));
    if (family && family < FIRST_SLOT)
        state->registers[family] =
            stack_address_plus((StackAddress){ANCHOR_CFA, 0}, wrapping_product(rule.offset, -1));
}

static void step(const NamedFunction *function, uint32_t index, FrameState *state) {
    const MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    Register stack = function->convention->stack_pointer;
    StackAddress base = held_in(state, computation->base), top = state->registers[stack];
    RegisterSet written = operation->written;
    for (Register family; (family = register_set_take(&written));)
        state->registers[family] = (StackAddress){0};

    bool is_sum =
        computation->action == ACTION_SUM && !computation->index && !computation->symbol.size;
    bool is_copy = computation->action == ACTION_COPY && computation->size >= 4;
    if (operation->is_call) state->registers[stack] = top;
    if (computation->is_conditional) {
        /* `popeq {r4, pc}` goes on only if it did nothing. */
        if (function->listing->lines.items[operation->line].flow == FLOW_RETURN)
            state->registers[stack] = top;
    } else if (computation->stack_growth) {
        state->registers[stack] = stack_address_plus(top, -(int64_t)computation->stack_growth);
    } else if (computation->base_change && computation->base < FIRST_SLOT) {
        state->registers[computation->base] = stack_address_plus(base, computation->base_change);
    } else if ((is_sum || is_copy) && computation->to && computation->to < FIRST_SLOT) {
        state->registers[computation->to] =
            stack_address_plus(base, is_sum ? computation->offset : 0);
    }
    /* gcc aligns a variable by rounding an address in some other register. */
    if (computation->action == ACTION_MASK && base.anchor && computation->offset < 0 &&
        computation->to && computation->to < FIRST_SLOT)
        state->registers[computation->to] = anchor_at(index);
    if (!state->registers[stack].anchor && register_set_has(operation->written, stack))
        state->registers[stack] = anchor_at(index);
}

/* The rules are consulted where following the code may go wrong: a callee may pop its arguments. */
static void prepare(const NamedFunction *function, uint32_t index, FrameState *state) {
    const MachineOperation *operation = &function->operations.items[index];
    if (index == function->block_starts.items[operation->block] || operation[-1].is_call)
        apply_frame_rule(function, operation, state);
}

static void start(void *context, uint32_t block, void *state) {
    const NamedFunction *function = context;
    if (block != function->graph.first) return;
    /* The canonical frame address is the caller's stack pointer, and x86's call pushes a word. */
    int32_t pushed =
        syntax_is_x86(function->listing->syntax) ? function->convention->platform->word_size : 0;
    ((FrameState *)state)->registers[function->convention->stack_pointer] =
        (StackAddress){ANCHOR_CFA, -pushed};
}

static void transfer(void *context, uint32_t block, void *state) {
    const NamedFunction *function = context;
    const uint32_t *starts = &function->block_starts.items[block - function->graph.first];
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        prepare(function, i, state);
        step(function, i, state);
    }
}

static bool join(void *context, uint32_t block, void *into, const void *from) {
    (void)context, (void)block;
    StackAddress *ours = ((FrameState *)into)->registers;
    const StackAddress *theirs = ((const FrameState *)from)->registers;
    bool has_changed = false;
    for (size_t i = 0; i < FIRST_SLOT; i++) {
        if (!ours[i].anchor || is_same_address(ours[i], theirs[i])) continue;
        ours[i] = (StackAddress){0};
        has_changed = true;
    }
    return has_changed;
}

typedef struct {
    NamedFunction *function;
    StackAddress *bases;         /* for each run: what its base register holds where it starts */
    ARRAY(StackAddress) escapes; /* addresses that other registers are given */
} FrameScan;

static void record(FrameScan *frame, uint32_t index, const FrameState *state) {
    NamedFunction *function = frame->function;
    MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    operation->stack_pointer = state->registers[function->convention->stack_pointer];
    if (computation->symbol.size || operation->has_unknown_address) return;
    bool is_sum = computation->action == ACTION_SUM, is_copy = computation->action == ACTION_COPY;
    if (!operation->memory_access && !is_sum && !is_copy) return;
    operation->stack =
        stack_address_plus(held_in(state, computation->base), is_copy ? 0 : computation->offset);
    operation->is_stack_access = operation->stack.anchor && operation->memory_access;
    bool sets_frame = function->listing->lines.items[operation->line].traits & TRAIT_SETS_FRAME;
    bool escapes = operation->memory_access
                       ? computation->index
                       : computation->to != function->convention->stack_pointer && !sets_frame;
    if (operation->stack.anchor && escapes)
        function_check(function, array_push(&frame->escapes, operation->stack));
}

/* A location counts from the stack pointer as it is in the function's body, even amid the pushes of
 * a prologue or of a call's arguments. That is the one that most accesses go through, and in a
 * realigned frame it comes after the realignment. */
static StackAddress usual_stack_pointer(NamedFunction *function) {
    Map counts = {0};
    StackAddress usual = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < function->operations.count; i++) {
        const MachineOperation *operation = &function->operations.items[i];
        const Computation *computation = &operation->computation;
        StackAddress top = operation->stack_pointer;
        if (!top.anchor || !operation->stack.anchor || computation->stack_growth ||
            computation->base != function->convention->stack_pointer)
            continue;
        MapValue *count =
            map_insert(&counts, (uint64_t)top.anchor << 32 | (uint32_t)top.offset, NULL);
        if (!function_check(function, count)) break;
        uint64_t rank = (uint64_t)(top.anchor != ANCHOR_CFA) << 32 | ++count->number;
        if (rank <= most) continue;
        most = rank;
        usual = top;
    }
    map_deinit(&counts);
    return usual;
}

static void add_stack_variable(NamedFunction *function, const LocationRun *run, StackAddress base) {
    const VariableLocation *location = run->location;
    StackVariable added = {stack_address_plus(base, location->offset), location->piece_size,
                           run->first, run->end, location};
    function->run_addresses[run - function->runs.items] = added.address;
    if (!added.address.anchor || location->kind == STORAGE_SUM) return;
    if (!added.size)
        added.size = type_size(function->reader, variable_at(function, location)->type);
    if (added.size) function_check(function, array_push(&function->stack_variables, added));
}

static int compare_addresses(StackAddress a, StackAddress b) {
    return a.anchor != b.anchor ? COMPARE(a.anchor, b.anchor) : COMPARE(a.offset, b.offset);
}

static int compare_stack_variables(const void *left, const void *right) {
    const StackVariable *a = left, *b = right;
    int order = compare_addresses(a->address, b->address);
    return order ? order : COMPARE(a->location, b->location);
}

/* A home has a run for each range of its scope, and needs one entry. */
static void drop_repeated_homes(NamedFunction *function) {
    StackVariable *variables = function->stack_variables.items;
    size_t kept = 0;
    for (size_t i = 0; i < function->stack_variables.count; i++) {
        const StackVariable *last = kept ? &variables[kept - 1] : NULL;
        if (!last || !last->location->is_home ||
            !is_same_address(last->address, variables[i].address) ||
            last->location->variable != variables[i].location->variable)
            variables[kept++] = variables[i];
    }
    function->stack_variables.count = kept;
}

static void find_stack_variables(const FrameScan *frame) {
    NamedFunction *function = frame->function;
    StackAddress usual = usual_stack_pointer(function);
    for (size_t i = 0; i < function->runs.count; i++) {
        const LocationRun *run = &function->runs.items[i];
        if (run->location->kind != STORAGE_MEMORY && run->location->kind != STORAGE_SUM) continue;
        add_stack_variable(function, run,
                           !run->base ? (StackAddress){ANCHOR_CFA, 0}
                           : run->base == function->convention->stack_pointer ? usual
                                                                              : frame->bases[i]);
    }
    array_sort(&function->stack_variables, compare_stack_variables);
    drop_repeated_homes(function);
}

static bool overlaps(StackAddress a, uint64_t a_size, StackAddress b, uint64_t b_size) {
    return a.anchor == b.anchor &&
           (a.offset <= b.offset ? (uint64_t)(b.offset - a.offset) < a_size
                                 : (uint64_t)(a.offset - b.offset) < b_size);
}

/* Whether something other than the function's own loads and stores may touch it. An object whose
 * address is taken extends to its variable's end, or if it has no variable, up to the next one. */
static bool is_exposed(const FrameScan *frame, StackAddress slot, uint64_t size) {
    NamedFunction *function = frame->function;
    if (!function_spend_scan(function, frame->escapes.count + function->stack_variables.count))
        return true;
    const StackAddress *nearest = NULL;
    for (size_t i = 0; i < frame->escapes.count; i++) {
        const StackAddress *escape = &frame->escapes.items[i];
        if (escape->anchor == slot.anchor && escape->offset < slot.offset + (int64_t)size &&
            (!nearest || escape->offset > nearest->offset))
            nearest = escape;
    }
    bool is_bounded = !nearest, is_home = false, is_shared = false;
    for (size_t i = 0; i < function->stack_variables.count; i++) {
        const StackVariable *variable = &function->stack_variables.items[i];
        bool holds_escape = nearest && overlaps(variable->address, variable->size, *nearest, 1);
        if (overlaps(variable->address, variable->size, slot, size)) {
            if (holds_escape || (variable->location->is_home && variable->size != size))
                return true;
            is_home |= variable->location->is_home;
            is_shared |= !variable->location->is_home;
        }
        is_bounded |= holds_escape || (nearest && variable->address.anchor == slot.anchor &&
                                       variable->address.offset > nearest->offset &&
                                       variable->address.offset <= slot.offset);
    }
    /* clang gives a home to a variable that is spilled throughout its scope, but then others pass
     * through the same place. */
    return !is_bounded || (is_home && !is_shared);
}

/* A slot's location, or 0 if the memory is not one. */
static uint16_t slot_at(const FrameScan *frame, Map *known, StackAddress address, uint16_t size) {
    NamedFunction *function = frame->function;
    bool is_new;
    uint64_t key =
        ((uint64_t)address.anchor << 32 | (uint32_t)address.offset) << 8 | MIN(size, 255U);
    MapValue *entry = map_insert(known, key, &is_new);
    if (!function_check(function, entry)) return 0;
    if (is_new && function->slots.count < LOCATION_LIMIT - FIRST_SLOT &&
        !is_exposed(frame, address, size) &&
        function_check(function, array_push(&function->slots, (SpillSlot){address, size, false})))
        entry->number = FIRST_SLOT + function->slots.count - 1;
    return (uint16_t)entry->number;
}

static void find_slots(const FrameScan *frame) {
    NamedFunction *function = frame->function;
    Map known = {0};
    for (size_t i = 0; i < function->operations.count; i++) {
        MachineOperation *operation = &function->operations.items[i];
        const Computation *computation = &operation->computation;
        if (!operation->is_stack_access || computation->index || !computation->size) continue;
        unsigned count = computation->second ? 2 : 1;
        uint16_t size = (uint16_t)(computation->size / count);
        for (unsigned part = 0; part < count; part++) {
            uint16_t slot =
                slot_at(frame, &known, stack_address_plus(operation->stack, part * size), size);
            operation->slots[part] = slot;
            if (slot && operation->memory_access & ACCESS_READ)
                function->slots.items[slot - FIRST_SLOT].is_loaded = true;
        }
    }
    map_deinit(&known);
}

/* A frame pointer is set a few instructions into the scope of the variables that count from it, and
 * may then be rounded to align them. */
#define MAX_PROLOGUE 32

static void record_bases(const FrameScan *frame, uint32_t index, const FrameState *state,
                         size_t *first_run) {
    const NamedFunction *function = frame->function;
    const LocationRun *runs = function->runs.items;
    while (*first_run < function->runs.count && runs[*first_run].first + MAX_PROLOGUE < index)
        ++*first_run;
    for (size_t i = *first_run; i < function->runs.count && runs[i].first <= index; i++) {
        StackAddress base = state->registers[runs[i].base];
        bool is_just_aligned = index && base.anchor == anchor_at(index - 1).anchor;
        if ((!frame->bases[i].anchor || is_just_aligned) && index < runs[i].end &&
            (index == runs[i].first || runs[i].location->is_home))
            frame->bases[i] = base;
    }
}

bool find_frame(NamedFunction *function) {
    DataflowProblem problem = {.state_size = sizeof(FrameState),
                               .context = function,
                               .start = start,
                               .transfer = transfer,
                               .join = join};
    DataflowSolution solution;
    DataflowStatus status = dataflow_solve(function->graph, &problem, &solution);
    FrameScan frame = {
        function, arena_new(&function->arena, StackAddress, function->runs.count), {0}};
    function->run_addresses = arena_new(&function->arena, StackAddress, function->runs.count);
    bool is_solved = function_check(function, status != DATAFLOW_NO_MEMORY) &&
                     status == DATAFLOW_SOLVED && !function->arena.failed;
    size_t first_run = 0;
    for (uint32_t i = 0; is_solved && i < function->operations.count; i++) {
        FrameState *state =
            dataflow_state(&solution, function->graph.first + function->operations.items[i].block);
        prepare(function, i, state);
        record(&frame, i, state);
        record_bases(&frame, i, state, &first_run);
        step(function, i, state);
    }
    dataflow_solution_deinit(&solution);
    if (is_solved) find_stack_variables(&frame);
    if (is_solved) find_slots(&frame);
    array_deinit(&frame.escapes);
    return is_solved && !function->arena.failed;
}
