/* Describes each instruction's access and registers, as the listing keeps them. */
#include "analysis/variables/facts.h"

#include "analysis/variables/members.h"

const char *take_text(NamedFunction *function) {
    Str text = buffer_view(&function->text);
    function->text.size = 0;
    if (text.size == 0) return NULL;
    const MapValue *known = str_map_find(&function->texts, text);
    if (known) return known->text;
    Str copy = arena_str(&function->listing->arena, text);
    MapValue *entry = copy.data ? str_map_insert(&function->texts, copy, NULL) : NULL;
    if (function_check(function, entry)) entry->text = copy.data;
    return copy.data;
}

static const char *name_of(NamedFunction *function, const VariableLocation *location) {
    if (location) location_append_name(function, location, &function->text);
    return take_text(function);
}

/* Of the variables that have one value, the one that the source line itself would use: the
 * innermost that is in scope, or else the outermost. */
static unsigned rank_variable(const NamedFunction *function, const VariableLocation *location,
                              uint32_t operation) {
    enum { SCOPE_LIMIT = 1 << 24 };
    unsigned scope = MIN(variable_at(function, location)->scope + 1, SCOPE_LIMIT - 1U);
    bool is_visible = is_in_scope(function, location, operation);
    return (2U * !is_library_variable(function, location) + is_visible) * SCOPE_LIMIT +
           (is_visible ? scope : SCOPE_LIMIT - scope);
}

/* The variable that is `value` at `operation`. With `is_new`, one that comes to be it later in the
 * block counts too, since a scheduler moves a load up from the statement that it belongs to. */
static const VariableLocation *variable_of(const NamedFunction *function, ValueId value,
                                           uint32_t operation, bool is_new) {
    const MachineOperation *operations = function->operations.items;
    const VariableLocation *best = NULL;
    uint64_t best_rank = 0;
    const Binding *end,
        *binding = bindings_of(function, value_less_constant(function, value, &(int64_t){0}), &end);
    for (; binding < end; binding++) {
        if (binding->exact != value || !binding->location ||
            is_library_receiver(function, binding->location))
            continue;
        bool holds = binding_holds(binding, operation + is_new);
        bool is_next = binding->first > operation &&
                       operations[binding->first - 1].block == operations[operation].block;
        if (!holds && !(is_new ? is_next
                               : binding_names(function, binding, operation) &&
                                     binding_reaches(function, binding, operation)))
            continue;
        uint64_t rank =
            (uint64_t)holds << 32 | rank_variable(function, binding->location, operation);
        if (rank > best_rank) best = binding->location;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

/* A value in a spill slot goes by its variable, or else by the member that it was loaded from. */
static void append_spilled(NamedFunction *function, ValueId value, uint32_t operation) {
    const VariableLocation *variable = variable_of(function, value, operation, false);
    if (!variable) variable = variable_of(function, value, operation, true);
    const MachineOperation *load = value_definition(function, value);
    ResolvedAccess source;
    add_use(function, variable, operation, NULL);
    if (variable) location_append_name(function, variable, &function->text);
    else if (load && !load->plus &&
             access_resolve_load(function, value, operation, false, &source) && source.is_named &&
             source.path.fit == FIT_EXACT)
        access_append_text(function, &source, operation, &function->text);
}

/* A register that is saved for the caller holds nothing of this function's. */
static bool is_callers(const NamedFunction *function, ValueId value) {
    unsigned location = value_location(value);
    return value == value_at_block(0, location) && location < FAMILY_LIMIT &&
           function->convention->duties[location] & DUTY_PRESERVED;
}

/* A store that nothing loads back is an argument for a callee. */
static bool describe_spill(NamedFunction *function, uint32_t index, MemoryAccess *access) {
    const MachineOperation *operation = &function->operations.items[index];
    bool stores = operation->memory_access == ACCESS_WRITE;
    for (size_t part = 0; part < 2 && operation->slots[part]; part++) {
        unsigned slot = operation->slots[part];
        ValueId value = stores ? operation->stored[part] : operation->slot_values[part];
        if (!function->slots.items[slot - FIRST_SLOT].is_loaded || is_callers(function, value))
            continue;
        size_t start = function->text.size;
        if (start) buffer_puts(&function->text, ", ");
        append_spilled(function, value, index);
        if (start && function->text.size == start + 2) function->text.size = start;
    }
    if (!(access->variable = take_text(function))) return false;
    access->kind =
        operation->memory_access == ACCESS_READ ? STRATA_ACCESS_RELOAD : STRATA_ACCESS_SPILL;
    const char *words = stores                                    ? "spill of"
                        : operation->memory_access == ACCESS_READ ? "reload of"
                                                                  : "spilled";
    buffer_printf(&function->text, "%s %s", words, access->variable);
    access->text = take_text(function);
    return true;
}

static bool describe_method(NamedFunction *function, const Pointer *table, MemoryAccess *access) {
    int64_t offset = table->displacement.offset, word = function->convention->platform->word_size;
    if (table->displacement.count || offset < 0 || offset > INT32_MAX || offset % word)
        return false;
    const DataType *owner;
    const char *method =
        type_virtual_method(function->reader, table->object, (uint32_t)(offset / word), &owner);
    if (!method) return false;
    buffer_puts(&function->text, "virtual ");
    type_append_short_name(function, owner, &function->text);
    buffer_printf(&function->text, "::%s", method);
    access->kind = STRATA_ACCESS_METHOD;
    access->text = take_text(function);
    return true;
}

/* The address of a plain element is only arithmetic, which the registers' variables tell better. */
static bool is_worth_telling(const MachineOperation *operation, const ResolvedAccess *resolved) {
    RootKind root = resolved->pointer.root;
    if (member_path_last_member(&resolved->path)) return true;
    if (operation->memory_access)
        return resolved->is_named ||
               (!resolved->path.count && type_has_members(type_strip(resolved->pointer.object)));
    return root == ROOT_LOCAL || (root == ROOT_GLOBAL && resolved->path.count);
}

static bool describe_object(NamedFunction *function, uint32_t index, MemoryAccess *access) {
    const MachineOperation *operation = &function->operations.items[index];
    ResolvedAccess resolved;
    if (!access_resolve(function, index, PART_ALL, index, &resolved)) return false;
    if (resolved.pointer.root == ROOT_VTABLE)
        return operation->memory_access && describe_method(function, &resolved.pointer, access);
    if (!is_worth_telling(operation, &resolved)) return false;
    if (operation->memory_access && function->listing->wants_member_accesses)
        add_member_access(function, operation->line, &resolved);
    static const strata_access_kind kinds[] = {[ACCESS_NONE] = STRATA_ACCESS_ADDRESS,
                                               [ACCESS_READ] = STRATA_ACCESS_READ,
                                               [ACCESS_WRITE] = STRATA_ACCESS_WRITE,
                                               [ACCESS_UPDATE] = STRATA_ACCESS_UPDATE};
    access->kind = kinds[operation->memory_access];
    if (resolved.pointer.root == ROOT_LOCAL && resolved.is_named)
        add_use(function, resolved.pointer.location, index, NULL);
    if (!operation->memory_access) buffer_char(&function->text, '&');
    access_append_text(function, &resolved, index, &function->text);
    access->text = take_text(function);
    const DataType *owner = access_append_member(function, &resolved, index, &function->text);
    access->member = take_text(function);
    if (owner) type_append_name(function->reader, owner, &function->text);
    access->type = take_text(function);
    if (owner && !function->listing->wants_member_accesses) add_struct_use(function, owner, index);

    const Computation *computation = &operation->computation;
    if (computation->second || computation->plus || computation->action == ACTION_ACCESS)
        return true;
    bool stores = computation->action == ACTION_STORE;
    const VariableLocation *variable = variable_of(
        function, stores ? operation->stored[0] : operation->results[0], index, !stores);
    access->variable = name_of(function, variable);
    if (access->variable == access->text) access->variable = NULL;
    return true;
}

/* A call through a register has the method that was loaded into it. */
static bool describe_virtual_call(NamedFunction *function, const MachineOperation *call,
                                  MemoryAccess *access) {
    const MachineOperation *load = value_definition(function, call->base);
    ResolvedAccess resolved;
    return load && load->computation.action == ACTION_LOAD && !load->is_call && !load->plus &&
           !load->computation.second &&
           access_resolve(function, value_origin(call->base), PART_ALL, STRATA_NONE, &resolved) &&
           resolved.pointer.root == ROOT_VTABLE &&
           describe_method(function, &resolved.pointer, access);
}

static bool is_argument(const NamedFunction *function, uint32_t index) {
    const MachineOperation *operations = function->operations.items;
    Register family = operations[index].computation.to;
    if (family >= FAMILY_LIMIT || !(function->convention->duties[family] & DUTY_ARGUMENT))
        return false;
    for (uint32_t i = index + 1; i < function->block_starts.items[operations[index].block + 1];
         i++) {
        if (function->listing->lines.items[operations[i].line].flags & LINE_CALLS) return true;
        if (register_set_has(operations[i].written, family)) break;
    }
    return false;
}

/* Many a sum is only half of an address, and would be named after whatever it happens to point at.
 * One that is passed to a call, or is a variable, is an address of the source's own. */
static bool takes_address(const NamedFunction *function, uint32_t index) {
    const MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    bool is_sum = computation->action == ACTION_SUM ||
                  (computation->action == ACTION_COPY && operation->stack.anchor);
    return is_sum && computation->to != function->convention->stack_pointer &&
           (is_argument(function, index) ||
            variable_of(function, operation->results[0], index, true));
}

static bool describe_access(NamedFunction *function, uint32_t index, MemoryAccess *access) {
    const MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    if (computation->to == REGISTER_PC && computation->action == ACTION_COPY)
        return describe_virtual_call(function, operation, access);
    if (operation->slots[0] && describe_spill(function, index, access)) return true;
    /* A prologue saves registers where the function's variables will later be said to be. */
    if (operation->is_stack_access && computation->stack_growth) return false;
    return (operation->memory_access || takes_address(function, index)) &&
           describe_object(function, index, access);
}

static void add_register_variable(NamedFunction *function, size_t first, RegisterVariable added) {
    Listing *listing = function->listing;
    for (size_t i = first; i < listing->variables.count; i++) {
        RegisterVariable *known = &listing->variables.items[i];
        if (known->name != added.name || known->register_name != added.register_name) continue;
        known->is_read |= added.is_read;
        known->is_written |= added.is_written;
        known->is_preferred |= added.is_preferred;
        return;
    }
    if (added.name) function_check(function, array_push(&listing->variables, added));
}

/* The bytes of ARM's bank of floating-point registers that one such as s5 or d2 covers. */
static Range bank_bytes(Str name) {
    uint64_t size = name.data[0] == 's' ? 4 : name.data[0] == 'd' ? 8 : 16, number = 0;
    str_to_decimal(str_skip(name, 1), &number);
    return (Range){.start = number * size, .end = (number + 1) * size};
}

/* In a shared family, the register must be exactly the variable. gcc puts a double in two s
 * registers, and clang puts a float at the start of a d register. */
static bool is_held_in(NamedFunction *function, const HeldVariable *held,
                       const NamedRegister *named) {
    if (held->family != named->family || !is_shared_family(function, held->family))
        return held->family == named->family;
    if (held->location->piece_offset || named->name.size == 0) return false;
    Range bytes = bank_bytes(named->name);
    const DataType *type = type_strip(variable_at(function, held->location)->type);
    return !type_has_members(type) &&
           bank_bytes(str_of(held->location->base)).start == bytes.start &&
           type_size(function->reader, type) == bytes.end - bytes.start;
}

static const char *held_name(NamedFunction *function, const HeldVariable *held) {
    if (!is_shared_family(function, held->family)) return name_of(function, held->location);
    buffer_puts(&function->text, variable_at(function, held->location)->name);
    return take_text(function);
}

/* Adds the variables that a register holds before operation `at`. */
static void add_held(NamedFunction *function, uint32_t index, const NamedRegister *named,
                     uint32_t at, size_t first) {
    const HeldVariable *held = function->held.items, *best = NULL;
    size_t start = function->next_held, end;
    while (start < function->held.count && held[start].operation < at) start++;
    bool is_held = false;
    for (end = start; end < function->held.count && held[end].operation == at; end++) {
        if (!is_held_in(function, &held[end], named)) continue;
        is_held = true;
        if (is_library_receiver(function, held[end].location)) continue;
        if (!best || rank_variable(function, held[end].location, index) >=
                         rank_variable(function, best->location, index))
            best = &held[end];
    }
    if (!is_held) return;
    buffer_str(&function->text, named->name);
    const char *spelling = take_text(function);
    for (size_t i = start; i < end; i++) {
        if (!is_held_in(function, &held[i], named)) continue;
        add_use(function, held[i].location, index, spelling);
        add_register_variable(function, first,
                              (RegisterVariable){function->operations.items[index].line, spelling,
                                                 held_name(function, &held[i]), at == index,
                                                 at != index, named->is_in_address,
                                                 &held[i] == best});
    }
}

static void add_register_variables(NamedFunction *function, uint32_t index) {
    const MachineOperation *operation = &function->operations.items[index];
    while (function->next_held < function->held.count &&
           function->held.items[function->next_held].operation < index)
        function->next_held++;
    bool goes_on = index + 1 < function->operations.count &&
                   operation[1].address >= operation->address &&
                   function->listing->lines.items[operation->line].flow == FLOW_NEXT;
    size_t first = function->listing->variables.count;
    for (const NamedRegister *named = operation->named;
         named < operation->named + operation->named_count; named++) {
        if (named->access & ACCESS_READ) add_held(function, index, named, index, first);
        if (named->access & ACCESS_WRITE && goes_on)
            add_held(function, index, named, index + 1, first);
    }
}

/* A sample counts for its own instruction, or for one that ran just before it. */
static bool may_get_samples(const Listing *listing, uint32_t line) {
    uint32_t index = listing_block_at(listing, line);
    const Block *block = &listing->blocks.items[index];
    bool has_samples = strata_listing_share(listing, STRATA_PART_BLOCK, index) > 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
        has_samples |=
            strata_listing_share(listing, STRATA_PART_BLOCK, block->successors[i].block) > 0;
    return has_samples;
}

void add_facts(NamedFunction *function, uint32_t operation) {
    if (operation == 0) function->next_held = 0;
    MemoryAccess access = {.line = function->operations.items[operation].line};
    /* Such a listing is never shown. */
    bool is_for_samples = function->listing->wants_member_accesses;
    if (is_for_samples && !may_get_samples(function->listing, access.line)) return;
    if (describe_access(function, operation, &access) && access.text && function->work_left)
        function_check(function, array_push(&function->listing->accesses, access));
    if (!is_for_samples) add_register_variables(function, operation);
}
