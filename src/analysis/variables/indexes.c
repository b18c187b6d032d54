/* The integers in an address: what each is multiplied by, and by how much a loop steps it. */
#include "analysis/variables/pointers.h"

#define MAX_PHIS 48

static bool is_pointer_binding(const Binding *binding) {
    return binding->type && type_pointee(binding->type);
}

const Binding *integer_variable_of(const NamedFunction *function, ValueId value,
                                   uint32_t operation) {
    const Binding *best = NULL, *end;
    int best_rank = -1;
    for (const Binding *binding = bindings_of(function, value, &end); binding < end; binding++) {
        if (!binding->type || type_strip(binding->type)->kind != TYPE_INTEGER ||
            !binding_names(function, binding, operation) ||
            !binding_reaches(function, binding, operation))
            continue;
        int rank = 4 * !is_library_variable(function, binding->location) +
                   2 * is_in_scope(function, binding->location, operation) + (binding->delta == 0);
        if (rank > best_rank) best = binding;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

void displacement_add_term(Displacement *displacement, IndexTerm term) {
    IndexTerm *terms = displacement->terms;
    for (size_t i = 0; i < displacement->count && term.value; i++) {
        if (terms[i].value != term.value || terms[i].start != term.start) continue;
        terms[i].scale = wrapping_sum(terms[i].scale, term.scale);
        if (terms[i].scale == 0) terms[i] = terms[--displacement->count];
        return;
    }
    if (term.scale == 0) return;
    if (displacement->count < MOST_INDEXES) {
        terms[displacement->count++] = term;
        return;
    }
    IndexTerm *last = &terms[MOST_INDEXES - 1];
    *last = (IndexTerm){
        .scale = (int64_t)greatest_common_divisor(magnitude(last->scale), magnitude(term.scale))};
}

/* What a displacement that varies is sure to be a multiple of, less its constant. */
static uint64_t stride_of(const Displacement *displacement) {
    uint64_t stride = 0;
    for (size_t i = 0; i < displacement->count; i++)
        stride = greatest_common_divisor(stride, magnitude(displacement->terms[i].scale));
    return stride;
}

typedef struct {
    NamedFunction *function;
    PhiSources *sources;
    ValueId phis[MAX_PHIS];
    int64_t offsets[MAX_PHIS]; /* the first phi is each of these plus its offset */
    size_t count;
} PhiWeb;

/* If `value` is one of the phis, it closes a cycle, which adds `offset` less the phi's own. */
static bool closes_cycle(PhiWeb *web, ValueId value, int64_t offset) {
    for (size_t i = 0; i < web->count; i++) {
        if (web->phis[i] != value) continue;
        uint64_t step = magnitude(wrapping_sum(offset, wrapping_product(web->offsets[i], -1)));
        web->sources->stride = greatest_common_divisor(web->sources->stride, step);
        return true;
    }
    return false;
}

/* The same for a step that is not a constant. */
static bool steps_by_variable(PhiWeb *web, ValueId value, int64_t offset) {
    NamedFunction *function = web->function;
    const MachineOperation *sum = value_definition(function, value);
    const Computation *computation = sum ? &sum->computation : NULL;
    if (!sum || value_location(value) != computation->to || computation->symbol.size) return false;
    bool is_loaded = computation->action == ACTION_LOAD && computation->plus;
    if (!is_loaded && computation->action != ACTION_SUM && computation->action != ACTION_DIFFERENCE)
        return false;
    ValueId terms[] = {is_loaded ? sum->plus : sum->base, is_loaded ? 0 : sum->index};
    bool commutes = computation->action == ACTION_SUM && computation->shift == 0;
    for (size_t i = 0; i <= commutes; i++) {
        Displacement step = {.offset = wrapping_sum(offset, is_loaded ? 0 : computation->offset)};
        ValueId term = value_less_constant(function, terms[i], &step.offset);
        bool is_in_web = false;
        for (size_t p = 0; p < web->count; p++) is_in_web |= web->phis[p] == term;
        if (!is_in_web) continue;
        int64_t scale = (computation->action == ACTION_DIFFERENCE ? -1 : 1) *
                        ((int64_t)1 << MIN(computation->shift, 32));
        if (is_loaded) displacement_add_term(&step, (IndexTerm){.scale = 1});
        else if (!displacement_add(function, &step, terms[!i], scale, value_origin(value)))
            return false;
        web->sources->stride = greatest_common_divisor(web->sources->stride, stride_of(&step));
        return closes_cycle(web, term, step.offset);
    }
    return false;
}

static bool points_to_struct(const NamedFunction *function, ValueId value) {
    const Binding *end;
    for (const Binding *binding = bindings_of(function, value, &end); binding < end; binding++)
        if (is_pointer_binding(binding) && binding->location &&
            type_has_members(type_strip(type_pointee(binding->type))))
            return true;
    return false;
}

static bool add_input(PhiWeb *web, const PhiInput *input, int64_t offset) {
    ValueId value = value_less_constant(web->function, input->value, &offset);
    if (value && (closes_cycle(web, value, offset) || steps_by_variable(web, value, offset)))
        return true;
    const PhiInput *end;
    if (phi_inputs_of(web->function, value, &end) != end &&
        !points_to_struct(web->function, value)) {
        if (web->count == MAX_PHIS) return false;
        web->phis[web->count] = value;
        web->offsets[web->count++] = offset;
        return true;
    }
    PhiSources *sources = web->sources;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].value == value && sources->items[i].offset == offset) return true;
    if (sources->count == MOST_SOURCES) return false;
    sources->items[sources->count].value = value;
    sources->items[sources->count].offset = offset;
    sources->items[sources->count++].operation = input->operation;
    return true;
}

bool phi_find_sources(NamedFunction *function, ValueId phi, PhiSources *sources) {
    *sources = (PhiSources){0};
    PhiWeb web = {function, sources, {phi}, {0}, 1};
    for (size_t i = 0; i < web.count; i++) {
        const PhiInput *end;
        for (const PhiInput *input = phi_inputs_of(function, web.phis[i], &end); input < end;
             input++)
            if (!add_input(&web, input, web.offsets[i])) return false;
    }
    return sources->count > 0;
}

/* A counter of the compiler's own is its first value plus a multiple of its step. */
static bool add_counter(NamedFunction *function, Displacement *displacement, ValueId phi,
                        int64_t scale) {
    bool is_new;
    MapValue *entry = map_insert(&function->counters, phi, &is_new);
    if (!function_check(function, entry)) return false;
    const Displacement *known = entry->pointer;
    PhiSources sources;
    if (is_new && phi_find_sources(function, phi, &sources)) {
        Displacement counter = {0};
        uint64_t stride = sources.stride;
        for (size_t i = 0; i < sources.count; i++) {
            Displacement source = {.offset = sources.items[i].offset};
            if (!displacement_add(function, &source, sources.items[i].value, 1,
                                  sources.items[i].operation))
                return false;
            if (i == 0) counter.offset = source.offset;
            stride = greatest_common_divisor(stride, stride_of(&source));
            stride = greatest_common_divisor(
                stride,
                magnitude(wrapping_sum(source.offset, wrapping_product(counter.offset, -1))));
        }
        displacement_add_term(&counter, (IndexTerm){.scale = (int64_t)stride});
        known = map_find(&function->counters, phi)->pointer =
            arena_copy(&function->arena, &counter, 1);
    }
    if (known)
        displacement->offset =
            wrapping_sum(displacement->offset, wrapping_product(known->offset, scale));
    displacement_add_term(displacement, known ? (IndexTerm){.scale = wrapping_product(
                                                                (int64_t)stride_of(known), scale)}
                                              : (IndexTerm){scale, .value = phi});
    return true;
}

bool displacement_add_product(NamedFunction *function, Displacement *displacement,
                              const MachineOperation *product, int64_t scale, uint32_t operation) {
    int64_t left = 0, right = product->computation.offset;
    ValueId factor = product->base;
    if (value_less_constant(function, product->index, &right)) {
        bool is_constant = !value_less_constant(function, product->base, &left);
        factor = is_constant ? product->index : 0;
        right = left;
    }
    if (!factor) displacement_add_term(displacement, (IndexTerm){.scale = scale});
    return displacement_add(function, displacement, factor, wrapping_product(scale, right),
                            operation);
}

static bool add_computed(NamedFunction *function, Displacement *displacement, ValueId value,
                         int64_t scale, uint32_t at) {
    const MachineOperation *operation = value_definition(function, value);
    const Computation *computation = &operation->computation;
    int64_t shifted = wrapping_product(scale, (int64_t)1 << MIN(computation->shift, 32));
    bool is_followed = value_location(value) == computation->to && !computation->is_conditional;
    switch (is_followed ? computation->action : ACTION_NONE) {
    case ACTION_SUM:
        if (computation->symbol.size || operation->stack.anchor) return false;
        displacement->offset =
            wrapping_sum(displacement->offset, wrapping_product(computation->offset, scale));
        return displacement_add(function, displacement, operation->base, scale, at) &&
               displacement_add(function, displacement, operation->index, shifted, at);
    /* Compilers reach one array from another by adding the distance between them. */
    case ACTION_DIFFERENCE:
        return !is_pointer(function, operation->base, at) &&
               displacement_add(function, displacement, operation->base, scale, at) &&
               displacement_add(function, displacement, operation->index,
                                wrapping_product(shifted, -1), at);
    case ACTION_PRODUCT:
        return displacement_add_product(function, displacement, operation, scale, at) &&
               displacement_add(function, displacement, operation->plus, scale, at);
    case ACTION_SCALE:
        if (computation->shifts_right) break;
        return displacement_add(function, displacement, operation->base, shifted, at);
    case ACTION_MASK:
        if (computation->offset & 1) break;
        scale = wrapping_product(scale,
                                 computation->offset & wrapping_product(computation->offset, -1));
        value = 0;
        break;
    default: break;
    }
    displacement_add_term(displacement, (IndexTerm){scale, .value = value});
    return true;
}

/* The constant that a loop's counter starts from, or 0. One that counts down may start past the end
 * of its array, so a high start says nothing. */
static int64_t start_of_counter(NamedFunction *function, ValueId value) {
    if (!(value & VALUE_AT_BLOCK)) return 0;
    bool is_new;
    const MapValue *known = map_insert(&function->counter_starts, value, &is_new);
    if (!function_check(function, known) || !is_new) return known ? (int64_t)known->number : 0;
    if (!function_enter(function)) return 0;
    PhiSources sources;
    bool is_known = phi_find_sources(function, value, &sources) && sources.count == 1 &&
                    !sources.items[0].value && sources.items[0].offset <= MOST_ELEMENTS_BACK;
    function_leave(function);
    int64_t start = is_known ? sources.items[0].offset : 0;
    map_find(&function->counter_starts, value)->number = (uint64_t)start;
    return start;
}

bool displacement_add(NamedFunction *function, Displacement *displacement, ValueId value,
                      int64_t scale, uint32_t operation) {
    int64_t constant = 0;
    value = value_less_constant(function, value, &constant);
    displacement->offset = wrapping_sum(displacement->offset, wrapping_product(constant, scale));
    if (!value) return true;
    if (integer_variable_of(function, value, operation)) {
        int64_t start = start_of_counter(function, value);
        displacement->offset = wrapping_sum(displacement->offset, wrapping_product(start, scale));
        displacement_add_term(displacement, (IndexTerm){scale, value, start});
        return true;
    }
    if (!function_enter(function)) return false;
    bool is_distance = value & VALUE_AT_BLOCK
                           ? add_counter(function, displacement, value, scale)
                           : add_computed(function, displacement, value, scale, operation);
    function_leave(function);
    return is_distance;
}
