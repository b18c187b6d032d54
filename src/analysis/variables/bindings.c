/* Ties variables to values. The debug information says which register a variable is in over a range
 * of code, and values.c knows what that register holds there. */
#include "analysis/variables/bindings.h"

/* In steps, so that the bound on time bounds memory too. */
#define BINDING_COST 8
/* Inlining gives a register a few dozen variables at most. */
#define MAX_HELD_PER_OPERATION 256

/* A location that covers the current operation. */
typedef struct ActiveRun {
    const LocationRun *run;
    unsigned where; /* a register or a slot */
    size_t binding; /* its latest, or SIZE_MAX */
} ActiveRun;

/* The slot that a spilled variable is in, or 0. */
static unsigned slot_of(const NamedFunction *function, const LocationRun *run) {
    StackAddress address = function->run_addresses[run - function->runs.items];
    if (!address.anchor || run->location->is_home) return 0;
    uint64_t size = run->location->piece_size;
    if (!size) size = type_strip(variable_at(function, run->location)->type)->size;
    for (unsigned i = 0; i < function->slots.count; i++) {
        const SpillSlot *slot = &function->slots.items[i];
        if (slot->address.anchor == address.anchor && slot->address.offset == address.offset &&
            slot->size == size)
            return FIRST_SLOT + i;
    }
    return 0;
}

static void add_binding(NamedFunction *function, const LocationRun *run, ValueId value,
                        uint32_t first, uint32_t end) {
    const VariableLocation *location = run->location;
    bool is_sum = location->kind == STORAGE_SUM || location->kind == STORAGE_ENTRY_VALUE;
    Binding binding = {value,
                       is_sum ? location->offset : 0,
                       first,
                       end,
                       location,
                       NULL,
                       location->kind == STORAGE_REGISTER ? run->base : NO_REGISTER,
                       .exact = 0};
    if (function_spend(function, BINDING_COST))
        function_check(function, array_push(&function->bindings, binding));
}

/* A small struct in a register is as good as the pointer that is its one member. */
static const DataType *type_of_piece(NamedFunction *function, const VariableLocation *location) {
    const DataType *type = variable_at(function, location)->type;
    if (!type_has_members(type_strip(type))) return location->piece_offset ? NULL : type;
    if (type_strip(type)->is_declaration) return NULL;
    MemberPath path;
    piece_find_path(function, location, &path);
    return path.fit == FIT_EXACT ? path.leaf : NULL;
}

static void add_stack_pointee(NamedFunction *function, StackAddress address, Binding binding) {
    const DataType *object = binding.type ? type_pointee(binding.type) : NULL;
    if (!object || !type_has_members(object = type_strip(object)) || !object->size) return;
    function_check(function, array_push(&function->stack_pointees,
                                        (StackPointee){address, object->size, binding}));
}

static void begin_run(BindingWalk *walk, const LocationRun *run) {
    NamedFunction *function = walk->function;
    ActiveRun active = {run, 0, SIZE_MAX};
    StackAddress address = function->run_addresses[run - function->runs.items];
    switch (run->location->kind) {
    case STORAGE_REGISTER: active.where = run->base; break;
    case STORAGE_SUM:
        if (address.anchor)
            add_stack_pointee(function, address,
                              (Binding){.first = run->first,
                                        .end = run->end,
                                        .location = run->location,
                                        .type = type_of_piece(function, run->location)});
        else active.where = run->base;
        break;
    case STORAGE_MEMORY: active.where = slot_of(function, run); break;
    case STORAGE_ENTRY_VALUE:
        /* Then the value at the first block is that of each trip round the loop. */
        if (register_set_has(function->changed_at_entry, run->base) ||
            is_shared_family(function, run->base))
            break;
        add_binding(function, run, value_at_block(0, run->base), run->first, run->end);
        return;
    default: break;
    }
    if (active.where) function_check(function, array_push(&walk->active, active));
    else function->is_reassigned[run->location->variable] = true;
}

static bool names_register(const MachineOperation *operation, Register family) {
    for (size_t i = 0; i < operation->named_count; i++)
        if (operation->named[i].family == family) return true;
    return false;
}

static void note_held(NamedFunction *function, uint32_t index, const LocationRun *run) {
    const MachineOperation *operation = &function->operations.items[index];
    if (run->location->kind == STORAGE_REGISTER &&
        (names_register(operation, run->base) ||
         (index && names_register(operation - 1, run->base))))
        function_check(
            function, array_push(&function->held, (HeldVariable){index, run->base, run->location}));
}

void bindings_visit(BindingWalk *walk, uint32_t operation, const ValueId *values) {
    NamedFunction *function = walk->function;
    for (; walk->next_run < function->runs.count &&
           function->runs.items[walk->next_run].first <= operation;
         walk->next_run++)
        begin_run(walk, &function->runs.items[walk->next_run]);
    if (!function_spend_scan(function, walk->active.count)) return;
    size_t kept = 0, held_end = function->held.count + MAX_HELD_PER_OPERATION;
    for (size_t i = 0; i < walk->active.count; i++) {
        ActiveRun active = walk->active.items[i];
        if (active.run->end <= operation) continue;
        Binding *last = active.binding < function->bindings.count
                            ? &function->bindings.items[active.binding]
                            : NULL;
        if (last && last->value == values[active.where]) {
            last->end = operation + 1;
        } else if (!is_shared_family(function, active.run->base)) {
            active.binding = function->bindings.count;
            add_binding(function, active.run, values[active.where], operation, operation + 1);
        }
        if (function->held.count < held_end) note_held(function, operation, active.run);
        walk->active.items[kept++] = active;
    }
    walk->active.count = kept;
    if (function->listing->lines.items[function->operations.items[operation].line].callee !=
        STRATA_NONE)
        bind_arguments(function, operation, values);
}

void piece_find_path(const NamedFunction *function, const VariableLocation *location,
                     MemberPath *path) {
    const DataType *type = variable_at(function, location)->type;
    PathQuery query = {type, .offset = location->piece_offset, .size = location->piece_size};
    if (!query.size) query.size = type_strip(type)->size;
    member_path_find(function->reader, &query, path);
}

static int compare_bindings(const void *left, const void *right) {
    const Binding *a = left, *b = right;
    if (a->value != b->value) return COMPARE(a->value, b->value);
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->location, b->location);
}

/* LLVM takes ARM's conditional move for a plain one, and says that the variable in its source is
 * in its result too. Such a variable is given no type there, so that nothing is named after it. */
static void doubt_conditional_copies(NamedFunction *function) {
    for (size_t i = 0; i < function->bindings.count; i++) {
        Binding *binding = &function->bindings.items[i];
        const MachineOperation *move = value_definition(function, binding->value);
        if (!move || !move->computation.is_conditional || !binding->location) continue;
        ValueId source = value_less_constant(function, move->base, &(int64_t){0});
        const Binding *end, *other = bindings_of(function, source, &end);
        if (!function_spend_scan(function, (size_t)(end - other))) return;
        for (; other < end; other++)
            if (other->location && other->location->variable == binding->location->variable &&
                move->computation.action == ACTION_COPY)
                binding->type = NULL;
    }
}

/* A variable is reassigned if any one of its pieces has two values. */
static void find_reassigned(NamedFunction *function) {
    size_t count = function->declared.variables.count;
    Map firsts = {0};
    for (size_t i = 0; i < function->bindings.count; i++) {
        Binding *binding = &function->bindings.items[i];
        const VariableLocation *location = binding->location;
        if (!location || function->is_reassigned[location->variable]) continue;
        MapValue *entry =
            map_insert(&firsts, (uint64_t)location->variable << 32 | location->piece_offset, NULL);
        if (!function_check(function, entry)) break;
        if (!entry->pointer) entry->pointer = binding;
        const Binding *first = entry->pointer;
        if (first->value != binding->value || first->delta != binding->delta)
            function->is_reassigned[location->variable] = true;
    }
    map_deinit(&firsts);
    for (size_t i = 0; i < count; i++)
        function->is_reassigned[i] |= function->declared.variables.items[i].is_computed;
}

void bindings_finish(BindingWalk *walk) {
    NamedFunction *function = walk->function;
    array_deinit(&walk->active);
    for (size_t i = 0; i < function->bindings.count; i++) {
        Binding *binding = &function->bindings.items[i];
        binding->exact = binding->delta ? 0 : binding->value;
        binding->value = value_less_constant(function, binding->value, &binding->delta);
        if (binding->location) binding->type = type_of_piece(function, binding->location);
        const MachineOperation *sum = value_definition(function, binding->value);
        if (sum && sum->stack.anchor && !sum->memory_access && !sum->computation.index)
            add_stack_pointee(function, stack_address_plus(sum->stack, binding->delta), *binding);
    }
    array_sort(&function->bindings, compare_bindings);
    doubt_conditional_copies(function);
    for (size_t i = 0; i < function->bindings.count; i++) {
        Binding *binding = &function->bindings.items[i];
        uint32_t block = function->graph.first + function->operations.items[binding->first].block;
        binding->dominated = dominated_blocks(&function->dominators, block);
        binding->is_pointer = binding->type && type_pointee(binding->type);
    }
    find_reassigned(function);
}

const Binding *bindings_of(const NamedFunction *function, ValueId value, const Binding **end) {
    const Binding *all = function->bindings.items;
    size_t bounds[2];
    for (size_t side = 0; side < 2; side++) {
        size_t low = 0;
        for (size_t high = function->bindings.count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (all[middle].value < value + side) low = middle + 1;
            else high = middle;
        }
        bounds[side] = low;
    }
    /* Many things are 0, so being a constant ties nothing together. */
    if (!value || !all) return *end = NULL;
    *end = all + bounds[1];
    return all + bounds[0];
}

bool binding_names(const NamedFunction *function, const Binding *binding, uint32_t operation) {
    return binding->location && (binding_holds(binding, operation) ||
                                 !function->is_reassigned[binding->location->variable]);
}
