/* A value is carried if what its holder ends an iteration with comes from what it began with. The
 * nodes between the two are its cycle, and what they do tells its kind. */
#include "analysis/iteration/carried.h"

#include "listing/lives.h"

#define BIT(kind) (1U << (kind))

enum { USES_VALUE = 1, LEADS_TO_END = 2, ON_CYCLE = USES_VALUE | LEADS_TO_END };

typedef struct {
    const Iteration *iteration;
    uint32_t holder;
    uint8_t *marks;                        /* for each node */
    unsigned kinds;                        /* a bit for each NodeKind on it */
    bool takes_in_data, takes_in_constant; /* what joins it from outside */
    bool takes_in_counter;                 /* which counts as data too */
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
        Variation variation = cycle->iteration->nodes.items[terms[i].node].variation;
        if (cycle->marks[terms[i].node] != ON_CYCLE) {
            cycle->takes_in_constant |= variation == VARIES_NEVER;
            cycle->takes_in_data |= variation != VARIES_NEVER;
            cycle->takes_in_counter |=
                variation == VARIES_BY_STEP || variation == VARIES_WITH_COUNT;
        } else if (terms[i].factor != 1) {
            cycle->kinds |= BIT(NODE_SHIFT);
        }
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

/* The last line that stores something made of it, or STRATA_NONE. */
static uint32_t find_store(const ValueCycle *cycle, bool is_in_array) {
    for (size_t i = cycle->iteration->accesses.count; i-- > 0;) {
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

static CarriedKind kind_of(const ValueCycle *cycle, bool is_variable) {
    unsigned kinds = cycle->kinds;
    /* It may be only a constant, which is put back after a call. */
    if (!kinds && cycle->takes_in_constant && !cycle->takes_in_data) return CARRIED_OTHER;
    if (kinds & BIT(NODE_LOAD)) return kinds == BIT(NODE_LOAD) ? CARRIED_LINK : CARRIED_RECURRENCE;
    /* A variable that goes up by a constant can be vectorised, even if each value is used. */
    if (kinds == BIT(NODE_FLOAT_ADD) && !cycle->takes_in_data && is_variable)
        return CARRIED_FLOAT_SUM;
    if (decides_address(cycle))
        return kinds & ~BIT(NODE_ADD) ? CARRIED_RECURRENCE : CARRIED_POSITION;
    if (find_store(cycle, true) != STRATA_NONE) return CARRIED_RECURRENCE;
    if (kinds == BIT(NODE_FLOAT_ADD)) return CARRIED_FLOAT_SUM;
    if (kinds == BIT(NODE_FLOAT_MULTIPLY)) return CARRIED_FLOAT_PRODUCT;
    if (!(kinds & ~BIT(NODE_FLOAT_COMPARE)) && is_compared_as_float(cycle))
        return CARRIED_FLOAT_EXTREME;
    bool is_mixed = kinds & (kinds - 1);
    return is_mixed || kinds & (BIT(NODE_DIVIDE) | BIT(NODE_SHIFT)) ? CARRIED_RECURRENCE
                                                                    : CARRIED_OTHER;
}

static bool names_holder(const Listing *listing, const RegisterVariable *variable,
                         uint32_t holder) {
    const Line *line = &listing->lines.items[variable->line];
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);)
        if (token.family == holder &&
            str_ends_with(token_text(listing_text(listing, line), token), variable->register_name))
            return true;
    return false;
}

/* Whether a variable was declared before the loop, in its function or in one that calls that. Any
 * other only borrows a value's register for part of an iteration. */
static bool outlives_iteration(const Iteration *iteration, const LivingVariable *variable) {
    const Listing *listing = iteration->listing;
    uint32_t statement = listing->loops.items[iteration->loop].statement;
    if (!variable || !variable->file || statement == STRATA_NONE) return true;
    for (const Position *at; (at = strata_listing_position(listing, statement));
         statement = at->caller)
        if (variable->line <= at->line && at->line <= variable->last_line &&
            strcmp(variable->file, at->file) == 0)
            return true;
    return false;
}

/* What is known of the scope of a variable that an instruction names, or NULL. */
static const LivingVariable *life_of(const Listing *listing, const RegisterVariable *variable) {
    const VariableLives *lives = listing->lives;
    Str name = str_of(variable->name);
    for (size_t i = 0; lives && i < lives->use_count && lives->uses[i].line <= variable->line;
         i++) {
        if (lives->uses[i].line != variable->line) continue;
        const LivingVariable *living = &lives->variables[lives->uses[i].variable];
        if (str_is(str_take(name, strcspn(name.data, ".[ ")), living->name)) return living;
    }
    return NULL;
}

/* The variable that a line writes; or if `holder` is not 0, that it reads from there. Or NULL. */
static const char *variable_at(const Iteration *iteration, uint32_t line, uint32_t holder) {
    const Listing *listing = iteration->listing;
    const RegisterVariable *variable;
    const char *name = NULL;
    for (uint32_t i = 0; (variable = strata_listing_variable(listing, line, i)); i++)
        if ((holder ? variable->is_read && names_holder(listing, variable, holder)
                    : variable->is_written) &&
            (variable->is_preferred || !name) &&
            outlives_iteration(iteration, life_of(listing, variable)))
            name = variable->name;
    return name;
}

static bool takes_holder(const ValueCycle *cycle, const IterationNode *node) {
    for (uint32_t i = 0; node->line != STRATA_NONE && i < node->input_count; i++)
        if (node_inputs(cycle->iteration, node)[i].node == cycle->holder) return true;
    return false;
}

static bool is_used(const ValueCycle *cycle) {
    for (size_t i = HOLDER_COUNT; i < cycle->iteration->nodes.count; i++)
        if (takes_holder(cycle, &cycle->iteration->nodes.items[i])) return true;
    return false;
}

/* By what its first use reads, or else by what any step of its cycle writes. */
static const char *find_name(const ValueCycle *cycle) {
    const Iteration *iteration = cycle->iteration;
    const char *name = NULL;
    for (size_t i = HOLDER_COUNT; !name && i < iteration->nodes.count; i++)
        if (takes_holder(cycle, &iteration->nodes.items[i]))
            name = variable_at(iteration, iteration->nodes.items[i].line, cycle->holder);
    if (cycle->marks[cycle->holder] != ON_CYCLE) return name;
    if (!name) name = variable_at(iteration, iteration->last_writers[cycle->holder], 0);
    for (size_t i = iteration->nodes.count; !name && i-- > HOLDER_COUNT;)
        if (cycle->marks[i] == ON_CYCLE)
            name = variable_at(iteration, iteration->nodes.items[i].line, 0);
    return name;
}

/* Whether two holders end as choices that were made where the same paths met. */
static bool are_chosen_together(const Iteration *iteration, uint32_t holder, uint32_t other) {
    const NodeSum *a = &iteration->ends[holder], *b = &iteration->ends[other];
    if (a->count != 1 || b->count != 1) return false;
    uint32_t first = MIN(a->terms[0].node, b->terms[0].node);
    for (uint32_t i = first; i <= MAX(a->terms[0].node, b->terms[0].node); i++)
        if (iteration->nodes.items[i].kind != NODE_CHOICE ||
            iteration->nodes.items[i].line != STRATA_NONE)
            return false;
    return true;
}

/* Whether a cycle is worked out from another carried value: by arithmetic, as a sum of sums is, or
 * by taking a counter when that value says so, as the place of the least element is. A branch
 * leaves no trace of its condition, but then both are chosen in one place. */
static bool is_fed_by(const ValueCycle *cycle, const CarriedValue *value) {
    const Iteration *iteration = cycle->iteration;
    uint32_t holder = value->holder;
    if (!value->takes_in_data) return false;
    if (cycle->marks[holder] & LEADS_TO_END) return cycle->kinds || cycle->takes_in_counter;
    /* A counter that is saved around a call looks the same. */
    const Summary *summary = iteration->listing->loops.items[iteration->loop].summary;
    return !cycle->kinds && cycle->takes_in_counter && summary && !summary->calls &&
           is_used(&(ValueCycle){iteration, .holder = holder}) &&
           are_chosen_together(iteration, cycle->holder, holder);
}

static void find_feeders(const Iteration *iteration, uint8_t *marks, CarriedValues *values) {
    CarriedValue *end = values->items + values->count;
    for (const CarriedValue *fed = values->items; fed < end; fed++) {
        ValueCycle cycle = {iteration, fed->holder, .marks = marks};
        if (!mark_cycle(&cycle)) continue;
        study_cycle(&cycle);
        for (CarriedValue *value = values->items; value < end; value++) {
            if (value == fed || value->feeds_another || !is_fed_by(&cycle, value)) continue;
            value->feeds_another = true;
            value->fed = fed->name;
        }
    }
}

bool find_carried_values(const Iteration *iteration, CarriedValues *values) {
    if (!iteration->is_followed) return true;
    uint8_t *marks = malloc(iteration->nodes.count);
    bool whole = marks != NULL;
    for (uint32_t holder = 1; whole && holder < HOLDER_COUNT; holder++) {
        if (iteration->nodes.items[holder].variation != VARIES_WITH_DATA) continue;
        ValueCycle cycle = {iteration, holder, .marks = marks};
        bool has_cycle = mark_cycle(&cycle);
        if (!has_cycle && !is_used(&cycle)) continue;
        CarriedValue value = {CARRIED_PREVIOUS, find_name(&cycle), find_store(&cycle, false),
                              .holder = holder};
        if (has_cycle) {
            study_cycle(&cycle);
            value.kind = kind_of(&cycle, value.name != NULL);
            value.takes_in_data = cycle.takes_in_data;
        }
        whole = array_push(values, value);
    }
    if (whole && values->count > 1) find_feeders(iteration, marks, values);
    free(marks);
    return whole;
}
