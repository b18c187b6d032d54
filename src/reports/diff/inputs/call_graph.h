/* Matches the functions and variables of two binaries that have no names, by their code and by what
 * refers to them. A wrong match can only add differences: every reference is checked against it. */
#pragma once

#include "reports/diff/pairing.h"

/* What the matching needs of a function, beside its Candidate. */
typedef struct {
    uint64_t address;
    /* The addresses that it refers to for want of a name, in order. Two functions with one digest
     * have equally many. */
    const uint64_t *targets;
    uint32_t target_count;
    bool is_unnamed;
} CallGraphNode;

typedef struct {
    Candidates candidates;
    const CallGraphNode *nodes; /* one for each */
} CallGraph;

/* As pair_functions. It also fills `classes`, which must be zeroed. */
bool call_graphs_match(const CallGraph graphs[SIDE_COUNT], Pairs *pairs, AddressClasses *classes);

/* Whether two functions with one digest refer to the same things. */
bool call_graph_targets_agree(const CallGraph graphs[SIDE_COUNT], Pair pair,
                              const AddressClasses *classes);
