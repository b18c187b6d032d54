/* Which of an iteration's values are fixed, which are counters, and which come from data. */
#include "analysis/iteration/iteration.h"

/* A step may be another counter's, or be loaded, so it is known only on a later pass. */
#define PASSES 3

static Variation variation_of_terms(const Iteration *iteration, const NodeTerm *terms, size_t count,
                                    int64_t *step) {
    Variation variation = VARIES_NEVER;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const IterationNode *node = &iteration->nodes.items[terms[i].node];
        variation = MAX(variation, node->variation);
        total += (uint64_t)node->step * (uint64_t)terms[i].factor;
    }
    *step = variation == VARIES_BY_STEP ? (int64_t)total : 0;
    return variation == VARIES_BY_STEP && !total ? VARIES_NEVER : variation;
}

Variation iteration_variation(const Iteration *iteration, const NodeSum *sum, int64_t *step) {
    return variation_of_terms(iteration, sum->terms, sum->count, step);
}

static void vary_holder(Iteration *iteration, uint32_t holder) {
    IterationNode *node = &iteration->nodes.items[holder];
    NodeSum added = iteration->ends[holder];
    bool keeps_itself = false;
    for (uint32_t i = 0; i < added.count; i++) {
        if (added.terms[i].node != holder || added.terms[i].factor != 1) continue;
        keeps_itself = true;
        added.terms[i] = added.terms[--added.count];
    }
    int64_t step;
    Variation variation = iteration_variation(iteration, &added, &step);
    if (!keeps_itself) {
        /* It is one iteration behind whatever it is given. */
        node->variation = variation == VARIES_NEVER ? VARIES_WITH_COUNT : variation;
        node->step = step;
    } else if (added.count) {
        node->variation = variation <= VARIES_BY_STEP ? VARIES_WITH_COUNT : variation;
    } else {
        node->variation = added.offset ? VARIES_BY_STEP : VARIES_NEVER;
        node->step = added.offset;
    }
}

static bool is_overwritten(const Iteration *iteration, const IterationAccess *access) {
    for (size_t i = 0; i < iteration->accesses.count; i++) {
        const IterationAccess *store = &iteration->accesses.items[i];
        if (store->result != STRATA_NONE && store->address.offset == access->address.offset &&
            sums_have_same_terms(&store->address, &access->address))
            return true;
    }
    return false;
}

static Variation variation_of_load(const Iteration *iteration, const IterationAccess *access) {
    int64_t step;
    Variation address = iteration_variation(iteration, &access->address, &step);
    if (address != VARIES_NEVER) return MAX(address, VARIES_WITH_DATA);
    /* A counter may live in memory. */
    return is_overwritten(iteration, access) ? VARIES_UNTOLD : VARIES_NEVER;
}

static void vary_results(Iteration *iteration) {
    size_t access = 0;
    for (uint32_t i = HOLDER_COUNT; i < iteration->nodes.count; i++) {
        IterationNode *node = &iteration->nodes.items[i];
        const NodeTerm *inputs = node_inputs(iteration, node);
        node->variation = VARIES_NEVER;
        for (uint32_t k = 0; k < node->input_count; k++)
            node->variation =
                MAX(node->variation, iteration->nodes.items[inputs[k].node].variation);
        if (node->variation == VARIES_BY_STEP) node->variation = VARIES_WITH_COUNT;
        if (node->kind == NODE_CALL || (node->kind == NODE_CHOICE && node->line == STRATA_NONE))
            node->variation = MAX(node->variation, VARIES_WITH_DATA);
        if (node->kind == NODE_UNTOLD) node->variation = VARIES_UNTOLD;
        if (node->kind != NODE_LOAD) continue;
        while (iteration->accesses.items[access].load != i) access++;
        node->variation = variation_of_load(iteration, &iteration->accesses.items[access]);
    }
}

void iteration_find_variations(Iteration *iteration) {
    for (size_t i = 0; i < iteration->nodes.count; i++)
        iteration->nodes.items[i].variation = VARIES_WITH_DATA;
    for (int pass = 0; pass < PASSES; pass++) {
        for (uint32_t holder = 0; holder < HOLDER_COUNT; holder++) vary_holder(iteration, holder);
        vary_results(iteration);
    }
}
