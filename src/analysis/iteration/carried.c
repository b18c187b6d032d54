/* A value is carried if what its holder ends an iteration with comes from what it began with. The
 * nodes between the two are its cycle, and what they do tells its kind. */
#include "analysis/iteration/carried.h"

#define BIT(kind) (1U << (kind))

enum { USES_VALUE = 1, LEADS_TO_END = 2, ON_CYCLE = USES_VALUE | LEADS_TO_END };

typedef struct {
    const Iteration *iteration;
    uint32_t holder;
    uint8_t *marks;     /* for each node */
    unsigned kinds;     /* a bit for each NodeKind on it */
    bool takes_in_data; /* something that varies joins it */
} ValueCycle;

static bool any_has(const ValueCycle *cycle, const NodeTerm *terms, size_t count, unsigned marks) {
    for (size_t i = 0; i < count; i++)
        if ((cycle->marks[terms[i].node] & marks) == marks) return true;
    return false;
}

/* False if there is no cycle. */
static bool mark_cycle(ValueCycle *cycle) {
    const Iteration *iteration = cycle->iteration;
    const NodeSum *end = &iteration->ends[cycle->holder];
    memset(cycle->marks, 0, iteration->nodes.count);
    cycle->marks[cycle->holder] = USES_VALUE;
    for (size_t i = HOLDER_COUNT; i < iteration->nodes.count; i++) {
        const IterationNode *node = &iteration->nodes.items[i];
        if (any_has(cycle, node_inputs(iteration, node), node->input_count, USES_VALUE))
            cycle->marks[i] = USES_VALUE;
    }
    for (uint32_t i = 0; i < end->count; i++) cycle->marks[end->terms[i].node] |= LEADS_TO_END;
    for (size_t i = iteration->nodes.count; i-- > HOLDER_COUNT;) {
        const IterationNode *node = &iteration->nodes.items[i];
        for (uint32_t k = 0; cycle->marks[i] & LEADS_TO_END && k < node->input_count; k++)
            cycle->marks[node_inputs(iteration, node)[k].node] |= LEADS_TO_END;
    }
    return cycle->marks[cycle->holder] == ON_CYCLE;
}

/* Sums and multiples have no nodes, but are steps of the cycle all the same. */
static void study_terms(ValueCycle *cycle, const NodeTerm *terms, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cycle->marks[terms[i].node] != ON_CYCLE)
            cycle->takes_in_data |= cycle->iteration->nodes.items[terms[i].node].variation;
        else if (terms[i].factor != 1) cycle->kinds |= BIT(NODE_OTHER);
    }
}

static void study_cycle(ValueCycle *cycle) {
    const Iteration *iteration = cycle->iteration;
    const NodeSum *end = &iteration->ends[cycle->holder];
    study_terms(cycle, end->terms, end->count);
    if (end->count > 1) cycle->kinds |= BIT(NODE_ADD);
    for (size_t i = HOLDER_COUNT; i < iteration->nodes.count; i++) {
        const IterationNode *node = &iteration->nodes.items[i];
        if (cycle->marks[i] != ON_CYCLE) continue;
        cycle->kinds |= BIT(node->kind);
        study_terms(cycle, node_inputs(iteration, node), node->input_count);
    }
    cycle->kinds &= ~BIT(NODE_CHOICE);
}

static bool decides_address(const ValueCycle *cycle) {
    for (size_t i = 0; i < cycle->iteration->accesses.count; i++) {
        const NodeSum *address = &cycle->iteration->accesses.items[i].address;
        if (any_has(cycle, address->terms, address->count, USES_VALUE)) return true;
    }
    return false;
}

/* The first line that stores something made of it, or STRATA_NONE. */
static uint32_t find_store(const ValueCycle *cycle, bool is_in_array) {
    for (size_t i = 0; i < cycle->iteration->accesses.count; i++) {
        const IterationAccess *access = &cycle->iteration->accesses.items[i];
        if (access->result != STRATA_NONE && cycle->marks[access->result] & USES_VALUE &&
            !access->is_on_stack &&
            (!is_in_array ||
             iteration_variation(cycle->iteration, &access->address, &(int64_t){0})))
            return access->line;
    }
    return STRATA_NONE;
}

static bool is_compared_as_float(const ValueCycle *cycle) {
    for (size_t i = HOLDER_COUNT; i < cycle->iteration->nodes.count; i++)
        if (cycle->marks[i] & USES_VALUE &&
            cycle->iteration->nodes.items[i].kind == NODE_FLOAT_COMPARE)
            return true;
    return false;
}

static CarriedKind kind_of(const ValueCycle *cycle) {
    unsigned kinds = cycle->kinds;
    /* It may be only a constant, which is put back after a call. */
    if (!kinds && !cycle->takes_in_data) return CARRIED_OTHER;
    if (kinds & BIT(NODE_LOAD)) return kinds == BIT(NODE_LOAD) ? CARRIED_LINK : CARRIED_RECURRENCE;
    if (kinds == BIT(NODE_FLOAT_ADD) && !cycle->takes_in_data) return CARRIED_FLOAT_SUM;
    if (decides_address(cycle))
        return kinds & ~BIT(NODE_ADD) ? CARRIED_RECURRENCE : CARRIED_POSITION;
    if (find_store(cycle, true) != STRATA_NONE) return CARRIED_RECURRENCE;
    if (kinds == BIT(NODE_FLOAT_ADD)) return CARRIED_FLOAT_SUM;
    if (kinds == BIT(NODE_FLOAT_MULTIPLY)) return CARRIED_FLOAT_PRODUCT;
    if (!(kinds & ~BIT(NODE_FLOAT_COMPARE)) && is_compared_as_float(cycle))
        return CARRIED_FLOAT_EXTREME;
    bool is_mixed = kinds & (kinds - 1);
    return is_mixed || kinds == BIT(NODE_DIVIDE) ? CARRIED_RECURRENCE : CARRIED_OTHER;
}

/* The variable that a line writes, or NULL. */
static const char *variable_at(const Listing *listing, uint32_t line) {
    const RegisterVariable *variable;
    const char *name = NULL;
    for (uint32_t i = 0; (variable = strata_listing_variable(listing, line, i)); i++)
        if (variable->is_written && (variable->is_preferred || !name)) name = variable->name;
    return name;
}

static CarriedValue describe(const ValueCycle *cycle) {
    const Iteration *iteration = cycle->iteration;
    CarriedValue value = {kind_of(cycle),
                          variable_at(iteration->listing, iteration->last_writers[cycle->holder]),
                          find_store(cycle, false)};
    for (size_t i = iteration->nodes.count; !value.name && i-- > HOLDER_COUNT;) {
        uint32_t line = iteration->nodes.items[i].line;
        if (cycle->marks[i] == ON_CYCLE && line != STRATA_NONE)
            value.name = variable_at(iteration->listing, line);
    }
    return value;
}

bool find_carried_values(const Iteration *iteration, CarriedValues *values) {
    if (!iteration->is_followed) return true;
    uint8_t *marks = malloc(iteration->nodes.count);
    bool whole = marks != NULL;
    for (uint32_t holder = 1; whole && holder < HOLDER_COUNT; holder++) {
        ValueCycle cycle = {iteration, holder, .marks = marks};
        if (iteration->nodes.items[holder].variation != VARIES_WITH_DATA || !mark_cycle(&cycle))
            continue;
        study_cycle(&cycle);
        whole = array_push(values, describe(&cycle));
    }
    free(marks);
    return whole;
}
