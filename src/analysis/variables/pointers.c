/* Follows an address back through the values that it came from, to variables, globals and loads. */
#include "analysis/variables/pointers.h"

#include "analysis/variables/accesses.h"

typedef struct {
    NamedFunction *function;
    uint32_t operation; /* where the address is used */
    Pointers *found;
} PointerSearch;

static void add(const PointerSearch *search, Pointer pointer) {
    Pointers *found = search->found;
    /* What was reached last came from furthest back, and is the likeliest to have members. */
    if (pointer.object)
        found->items[found->count < MOST_POINTERS ? found->count++ : MOST_POINTERS - 1] = pointer;
}

static Pointer pointer_of_type(const DataType *type, Displacement displacement, RootKind root) {
    return (Pointer){type ? type_pointee(type) : NULL, displacement, root,
                     .is_reference = type && type_strip(type)->kind == TYPE_REFERENCE};
}

static Pointer pointer_of_binding(const Binding *binding, Displacement displacement) {
    displacement.offset = wrapping_sum(displacement.offset, wrapping_product(binding->delta, -1));
    Pointer pointer = pointer_of_type(binding->type, displacement,
                                      binding->location ? ROOT_POINTER : ROOT_ARGUMENT);
    pointer.binding = binding;
    pointer.location = binding->location;
    return pointer;
}

static DominatedBlocks dominated_from(const NamedFunction *function, uint32_t operation) {
    return dominated_blocks(&function->dominators,
                            function->graph.first + function->operations.items[operation].block);
}

bool binding_reaches(const NamedFunction *function, const Binding *binding, uint32_t operation) {
    return binding_holds(binding, operation) ||
           dominated_include(binding->dominated, dominated_from(function, operation));
}

/* Inlining gives one value many variables of one type. Only those that may be named are worth a
 * place of their own, and only a few. */
static bool is_repeat(const PointerSearch *search, size_t first, const Pointer *pointer,
                      bool has_name) {
    size_t alike = 0;
    for (size_t i = first; i < search->found->count; i++) {
        const Pointer *other = &search->found->items[i];
        if (type_strip(other->object) != type_strip(pointer->object) ||
            other->displacement.offset != pointer->displacement.offset)
            continue;
        if (!has_name ||
            (other->location && other->location->variable == pointer->location->variable))
            return true;
        alike++;
    }
    return alike > 2;
}

/* Those in scope come first, and then those that still hold, so that they are the ones kept. */
static void add_variables(const PointerSearch *search, ValueId value, Displacement displacement) {
    NamedFunction *function = search->function;
    const Binding *end, *bindings = bindings_of(function, value, &end);
    size_t first = search->found->count;
    if (!function_spend_scan(function, (size_t)(end - bindings))) return;
    DominatedBlocks here = dominated_from(function, search->operation);
    bool has_others_held = false;
    for (int round = 0; round < 3; round += round == 0 && !has_others_held ? 2 : 1) {
        for (const Binding *binding = bindings; binding < end; binding++) {
            bool covers = binding_holds(binding, search->operation);
            if (!covers && (round < 2 || !dominated_include(binding->dominated, here))) continue;
            if (!binding->is_pointer) continue;
            int turn = covers && binding->location
                           ? !is_in_scope(function, binding->location, search->operation)
                           : 2;
            has_others_held |= turn == 1;
            if (turn != round) continue;
            Pointer pointer = pointer_of_binding(binding, displacement);
            if (search->found->count < MOST_POINTERS - 3 &&
                !is_repeat(search, first, &pointer,
                           binding_names(function, binding, search->operation)))
                add(search, pointer);
        }
    }
}

/* A variable that is assigned here starts to be in memory at the next operation. */
static bool is_there(const PointerSearch *search, const StackVariable *variable) {
    const NamedFunction *function = search->function;
    if (variable->location->is_home)
        return is_in_scope(function, variable->location, search->operation);
    uint32_t operation = search->operation;
    operation += function->operations.items[operation].memory_access == ACCESS_WRITE;
    return operation >= variable->first && operation < variable->end;
}

static void add_local(const PointerSearch *search, const StackVariable *variable,
                      Displacement displacement) {
    displacement.offset = wrapping_sum(displacement.offset, variable->location->piece_offset -
                                                                (int64_t)variable->address.offset);
    add(search, (Pointer){variable_at(search->function, variable->location)->type, displacement,
                          ROOT_LOCAL, .location = variable->location});
}

/* A temporary's place is used again once it is gone, while a pointer to it may linger. So a
 * variable counts only in its scope, and an argument only up to the calls before and after its own.
 */
static bool is_pointed_at(const PointerSearch *search, const Binding *binding) {
    const NamedFunction *function = search->function;
    uint32_t operation = search->operation;
    if (binding->location)
        return binding_holds(binding, operation) &&
               is_in_scope(function, binding->location, operation);
    const MachineOperation *operations = function->operations.items;
    if (operations[binding->first].block != operations[operation].block) return false;
    uint32_t later = MAX(binding->first, operation);
    return operations[later].after_call <= MIN(binding->first, operation) + 1;
}

/* The displacement counts from the anchor. */
static void add_pointees(const PointerSearch *search, uint32_t anchor, Displacement displacement) {
    NamedFunction *function = search->function;
    if (!function_spend_scan(function, function->stack_pointees.count)) return;
    for (size_t i = 0; i < function->stack_pointees.count; i++) {
        const StackPointee *pointee = &function->stack_pointees.items[i];
        const Binding *binding = &pointee->binding;
        uint64_t offset = (uint64_t)displacement.offset - (uint64_t)pointee->address.offset;
        if (pointee->address.anchor != anchor || offset >= pointee->size ||
            !is_pointed_at(search, binding))
            continue;
        Pointer pointer = pointer_of_binding(binding, displacement);
        pointer.displacement.offset = (int64_t)offset;
        add(search, pointer);
    }
}

/* Instructions are moved out of their scopes, so a variable that shares its place with no other is
 * taken to be there all along. Not so in C++, whose temporaries share places and have no names. */
static void add_locals(const PointerSearch *search, StackAddress address,
                       Displacement displacement) {
    NamedFunction *function = search->function;
    displacement.offset = wrapping_sum(displacement.offset, address.offset);
    const StackVariable *sole = NULL;
    size_t first = search->found->count, sharers = 0;
    if (!function_spend_scan(function, function->stack_variables.count)) return;
    for (size_t i = 0; i < function->stack_variables.count; i++) {
        const StackVariable *variable = &function->stack_variables.items[i];
        if (variable->address.anchor != address.anchor ||
            (uint64_t)displacement.offset - (uint64_t)variable->address.offset >= variable->size)
            continue;
        if (is_there(search, variable)) add_local(search, variable, displacement);
        sharers++;
        sole = variable;
    }
    if (search->found->count == first && sharers == 1 && sole->location->is_home &&
        !function->declared.has_temporaries)
        add_local(search, sole, displacement);
    add_pointees(search, address.anchor, displacement);
}

static void add_global(const PointerSearch *search, Str symbol, Displacement displacement) {
    NamedFunction *function = search->function;
    GlobalDeclaration global = module_find_global(function->module, &function->declared, symbol,
                                                  &displacement.offset, displacement.count > 0);
    if (global.type)
        add(search, (Pointer){global.type, displacement, ROOT_GLOBAL, .global = global.name});
}

/* RISC-V's low part names the instruction that has the high part, and not the symbol. */
static const MachineOperation *symbol_source(const NamedFunction *function,
                                             const MachineOperation *operation) {
    const MachineOperation *high = value_definition(function, operation->base);
    bool is_paired = operation->symbol_use == SYMBOL_PAIRED_LOW && high &&
                     high->computation.action == ACTION_PART;
    return is_paired ? high : operation;
}

static void add_symbol(const PointerSearch *search, const MachineOperation *operation,
                       Displacement displacement) {
    NamedFunction *function = search->function;
    const MachineOperation *source = symbol_source(function, operation);
    const MachineOperation *high = value_definition(function, operation->base);
    displacement.offset = wrapping_sum(displacement.offset, source->computation.offset);
    ValueId base = operation->base, index = operation->index;
    switch (source->symbol_use) {
    case SYMBOL_WHOLE: break;
    case SYMBOL_HIGH:
        if (source == operation) return;
        base = 0;
        break;
    /* The base has the rest of the address, unless an index was added to that. */
    case SYMBOL_LOW:
        if (high && high->computation.action == ACTION_SUM && high->index) return;
        base = 0;
        break;
    /* One register has what the symbol counts from, and either may be the index. */
    case SYMBOL_FROM_BASE:
        if (base && index && !operation->computation.shift) {
            displacement_add_term(&displacement, (IndexTerm){.scale = 1});
            index = 0;
        }
        base = 0;
        break;
    default: return;
    }
    if (displacement_add(function, &displacement, base, 1, search->operation) &&
        displacement_add(function, &displacement, index,
                         (int64_t)1 << MIN(operation->computation.shift, 32), search->operation))
        add_global(search, source->computation.symbol, displacement);
}

static void add_value(const PointerSearch *search, ValueId value, Displacement displacement);

static void add_indexed(const PointerSearch *search, ValueId base, ValueId index, int64_t scale,
                        Displacement displacement) {
    if (base && displacement_add(search->function, &displacement, index, scale, search->operation))
        add_value(search, base, displacement);
}

/* Either term of a plain sum may be the pointer. If both seem to be, one is wrongly so. */
static void add_either(const PointerSearch *search, ValueId left, ValueId right,
                       Displacement displacement) {
    size_t first = search->found->count;
    add_indexed(search, left, right, 1, displacement);
    size_t middle = search->found->count;
    add_indexed(search, right, left, 1, displacement);
    if (middle > first && search->found->count > middle) search->found->count = first;
}

static void add_sum(const PointerSearch *search, const MachineOperation *operation,
                    Displacement displacement) {
    const Computation *computation = &operation->computation;
    int64_t scale = (int64_t)1 << MIN(computation->shift, 32);
    if (operation->has_unknown_address) return;
    if (computation->symbol.size) {
        add_symbol(search, operation, displacement);
    } else if (operation->stack.anchor) {
        if (displacement_add(search->function, &displacement, operation->index, scale,
                             search->operation))
            add_locals(search, operation->stack, displacement);
    } else {
        displacement.offset = wrapping_sum(displacement.offset, computation->offset);
        if (scale == 1) add_either(search, operation->base, operation->index, displacement);
        else add_indexed(search, operation->base, operation->index, scale, displacement);
    }
}

/* The operation that names the entry of the global offset table that a load reads, or NULL. On
 * 32-bit ARM, an earlier one puts the entry's place in a register. */
static const MachineOperation *table_entry_source(const NamedFunction *function,
                                                  const MachineOperation *load) {
    const MachineOperation *source = symbol_source(function, load);
    if (source->symbol_use == SYMBOL_SLOT && source->computation.symbol.size) return source;
    ValueId terms[] = {load->base, load->index};
    for (size_t i = 0; i < COUNT_OF(terms) && function->listing->syntax == STRATA_SYNTAX_ARM; i++) {
        source = value_definition(function, value_less_constant(function, terms[i], &(int64_t){0}));
        if (source && source->symbol_use == SYMBOL_SLOT) return source;
    }
    return NULL;
}

static void add_loaded(const PointerSearch *search, ValueId value, Displacement displacement) {
    NamedFunction *function = search->function;
    const MachineOperation *load = value_definition(function, value);
    const MachineOperation *source = table_entry_source(function, load);
    size_t first = search->found->count;
    if (load->plus) {
        Displacement rest = displacement;
        displacement_add_term(&rest, (IndexTerm){.scale = 1});
        add_value(search, load->plus, rest);
        if (!displacement_add(function, &displacement, load->plus, 1, search->operation)) return;
    }
    size_t middle = search->found->count;
    if (source) {
        add_global(search, source->computation.symbol, displacement);
    } else {
        const KnownAccess *known = access_of_load(function, value);
        Pointer pointer = pointer_of_type(known->leaf, displacement, ROOT_LOADED);
        pointer.loaded = value;
        add(search, known->vtable_of
                        ? (Pointer){known->vtable_of, displacement, ROOT_VTABLE, .loaded = value}
                        : pointer);
    }
    if (middle > first && search->found->count > middle) search->found->count = first;
}

static bool has_same_root(const Pointer *a, const Pointer *b) {
    return a->root == b->root && a->loaded == b->loaded && a->global == b->global &&
           (a->location && b->location ? a->location->variable == b->location->variable
                                       : a->location == b->location) &&
           (a->binding && b->binding ? a->binding->value == b->binding->value
                                     : a->binding == b->binding);
}

static uint64_t stride_with(uint64_t stride, const Displacement *displacement) {
    for (size_t i = 0; i < displacement->count; i++)
        stride = greatest_common_divisor(stride, magnitude(displacement->terms[i].scale));
    return stride;
}

/* Narrows `common` to what one more path agrees with: the same place in the same type, or another
 * element of the array that the pointer steps through. False if there is no such thing. */
static bool agree(NamedFunction *function, Pointer *common, uint64_t *stride,
                  const Pointers *path) {
    const Pointer *match = NULL;
    for (const Pointer *other = path->items; other < path->items + path->count; other++) {
        if ((other->root == ROOT_VTABLE) != (common->root == ROOT_VTABLE) ||
            !type_is_same(function->reader, other->object, common->object))
            continue;
        uint64_t apart = magnitude(wrapping_sum(other->displacement.offset,
                                                wrapping_product(common->displacement.offset, -1)));
        uint64_t step = stride_with(*stride, &other->displacement);
        if (apart && type_has_members(type_strip(common->object)) && (!step || apart % step))
            continue;
        if (!match || has_same_root(other, common)) match = other;
    }
    if (!match) return false;
    *stride = greatest_common_divisor(
        stride_with(*stride, &match->displacement),
        magnitude(wrapping_sum(match->displacement.offset,
                               wrapping_product(common->displacement.offset, -1))));
    if (has_same_root(match, common) || common->root == ROOT_VTABLE) return true;
    bool is_weak = match->root == ROOT_ARGUMENT || common->root == ROOT_ARGUMENT;
    *common = (Pointer){common->object, common->displacement,
                        .root = is_weak ? ROOT_ARGUMENT : ROOT_UNNAMED};
    return true;
}

/* A null pointer on one path says nothing against the others. */
static const Pointers *find_phi_pointers(NamedFunction *function, ValueId phi) {
    PhiSources sources;
    if (!phi_find_sources(function, phi, &sources)) return NULL;
    Pointers *common = calloc(2, sizeof *common), *path = common + 1;
    if (!function_check(function, common)) return NULL;
    uint64_t strides[MOST_POINTERS];
    bool is_first = true;
    for (size_t s = 0; s < sources.count && (is_first || common->count); s++) {
        if (!sources.items[s].value) continue;
        path->count = 0;
        add_value(&(PointerSearch){function, sources.items[s].operation, path},
                  sources.items[s].value, (Displacement){.offset = sources.items[s].offset});
        if (is_first) *common = *path;
        size_t kept = 0;
        for (size_t i = 0; i < common->count; i++) {
            uint64_t stride =
                is_first ? stride_with(sources.stride, &common->items[i].displacement) : strides[i];
            if (!is_first && !agree(function, &common->items[i], &stride, path)) continue;
            strides[kept] = stride;
            common->items[kept++] = common->items[i];
        }
        common->count = kept;
        is_first = false;
    }
    for (size_t i = 0; i < common->count; i++) {
        common->items[i].displacement.count = 0;
        displacement_add_term(&common->items[i].displacement,
                              (IndexTerm){.scale = (int64_t)strides[i]});
    }
    const Pointers *kept = common->count ? arena_copy(&function->arena, common, 1) : NULL;
    free(common);
    return kept;
}

static void add_phi(const PointerSearch *search, ValueId phi, Displacement displacement) {
    NamedFunction *function = search->function;
    bool is_new;
    MapValue *entry = map_insert(&function->phi_pointers, phi, &is_new);
    if (!function_check(function, entry)) return;
    const Pointers *known = entry->pointer;
    if (is_new) {
        known = find_phi_pointers(function, phi);
        map_find(&function->phi_pointers, phi)->pointer = (void *)known;
    }
    for (size_t i = 0; known && i < known->count; i++) {
        Pointer pointer = known->items[i];
        pointer.displacement.offset =
            wrapping_sum(pointer.displacement.offset, displacement.offset);
        for (size_t t = 0; t < displacement.count; t++)
            displacement_add_term(&pointer.displacement, displacement.terms[t]);
        add(search, pointer);
    }
}

static void add_computed(const PointerSearch *search, ValueId value, Displacement displacement) {
    NamedFunction *function = search->function;
    const MachineOperation *operation = value_definition(function, value);
    const Computation *computation = &operation->computation;
    unsigned location = value_location(value);
    if (operation->is_call) {
        add(search, pointer_of_type(type_of_result(function, value), displacement, ROOT_UNNAMED));
        return;
    }
    if (computation->is_conditional ||
        (location != computation->to && location != computation->second))
        return;
    switch (computation->action) {
    case ACTION_COPY:
        if (operation->stack.anchor) add_locals(search, operation->stack, displacement);
        break;
    case ACTION_SUM: add_sum(search, operation, displacement); break;
    case ACTION_LOAD: add_loaded(search, value, displacement); break;
    case ACTION_DIFFERENCE:
        if (!is_pointer(function, operation->index, search->operation))
            add_indexed(search, operation->base, operation->index,
                        -((int64_t)1 << MIN(computation->shift, 32)), displacement);
        break;
    case ACTION_PRODUCT:
        if (operation->plus &&
            displacement_add_product(function, &displacement, operation, 1, search->operation))
            add_value(search, operation->plus, displacement);
        break;
    case ACTION_UPPER_HALF:
        displacement.offset = wrapping_sum(displacement.offset, computation->offset);
        if (computation->symbol.size) add_global(search, computation->symbol, displacement);
        break;
    default: break;
    }
}

static void add_value(const PointerSearch *search, ValueId value, Displacement displacement) {
    NamedFunction *function = search->function;
    value = value_less_constant(function, value, &displacement.offset);
    if (!value || !function_enter(function)) return;
    add_variables(search, value, displacement);
    if (value & VALUE_AT_BLOCK) add_phi(search, value, displacement);
    else add_computed(search, value, displacement);
    function_leave(function);
}

void pointers_of_operation(NamedFunction *function, uint32_t operation, int64_t offset,
                           Pointers *pointers) {
    pointers->count = 0;
    add_sum(&(PointerSearch){function, operation, pointers}, &function->operations.items[operation],
            (Displacement){.offset = offset});
}

bool is_pointer(NamedFunction *function, ValueId value, uint32_t operation) {
    Pointers *pointers = malloc(sizeof *pointers);
    if (!function_check(function, pointers)) return true;
    pointers->count = 0;
    add_value(&(PointerSearch){function, operation, pointers}, value, (Displacement){0});
    bool is_one = pointers->count > 0;
    free(pointers);
    return is_one;
}
