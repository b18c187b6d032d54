/* Reduces each function of two inputs to a digest. Two functions have one digest only if they are
 * the same, but for the unnamed things that they refer to, which the call graph has. */
#pragma once

#include "inputs/binary/printer/fingerprint.h"
#include "reports/diff/inputs/call_graph.h"
#include "reports/inventory.h"

typedef struct {
    /* For a binary, an input that lists only the functions that have code. */
    InputKind kind;
    strata_input part;
    Inventory inventory;
    bool has_sizes; /* its functions' bytes are known */
    /* For each of its functions. */
    Candidate *candidates;
    CallGraphNode *nodes;
    CodeFingerprints fingerprints; /* a binary's */
    ARRAY(uint32_t) unproven;      /* those that must be listed to be digested */
    Arena *arenas;                 /* for each batch of those: its nodes' targets */
    const Task *task;
} DigestedInput;

/* `sides` must be zeroed. Deinit each either way. */
bool digest_inputs(DigestedInput sides[SIDE_COUNT], strata_input *const inputs[SIDE_COUNT],
                   const ViewOptions options[SIDE_COUNT], const Task *task, Error *error);
void digested_input_deinit(DigestedInput *side);
