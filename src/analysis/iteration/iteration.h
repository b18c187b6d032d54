/* One iteration of an innermost machine loop, as a graph of the values that it computes, and how
 * each of them changes from one iteration to the next. */
#pragma once

#include "analysis/iteration/sum.h"
#include "listing/decode.h"

/* A value is held in a register or in a slot of the stack. Slots are numbered after registers. */
enum { MOST_SLOTS = 40, HOLDER_COUNT = FAMILY_LIMIT + MOST_SLOTS };

/* What makes a node. Sums, copies and constant multiples of integers need none. */
typedef enum {
    NODE_ENTRY, /* a holder as the iteration starts, or a symbol's address */
    NODE_LOAD,
    NODE_CHOICE, /* one of its inputs, or the same number in another form */
    NODE_CALL,
    NODE_ADD,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_SHIFT, /* or a rotation */
    NODE_XOR,
    NODE_MASK, /* and, or */
    NODE_FLOAT_ADD,
    NODE_FLOAT_MULTIPLY,
    NODE_FLOAT_COMPARE, /* or a minimum or maximum */
    NODE_OTHER,
    NODE_UNTOLD, /* a slot that is changed where it is */
} NodeKind;

/* How a value differs between iterations. A result has the last of its inputs' kinds. */
typedef enum {
    VARIES_NEVER,
    VARIES_BY_STEP,    /* by a known constant */
    VARIES_WITH_COUNT, /* with the loop's counters alone, as by a step that is in a register */
    VARIES_WITH_DATA,
    VARIES_UNTOLD, /* it is updated in memory, and may be a counter */
} Variation;

typedef struct {
    NodeKind kind;
    uint32_t line; /* STRATA_NONE if no one instruction makes it */
    uint32_t first_input, input_count;
    Variation variation;
    int64_t step;
} IterationNode;

typedef struct {
    uint32_t line;
    NodeSum address;
    uint32_t load, result; /* the nodes of what it reads and writes, or STRATA_NONE */
    uint16_t size;
    bool is_on_stack; /* at a fixed place there */
} IterationAccess;

/* A way out of the loop. */
typedef struct {
    uint32_t line;
    uint32_t condition; /* a node */
    uint32_t block;     /* where it leads */
} IterationExit;

/* A node comes after its inputs. The first HOLDER_COUNT are the holders. */
typedef struct {
    const Listing *listing;
    uint32_t loop;
    ARRAY(IterationNode) nodes;
    ARRAY(NodeTerm) inputs;
    ARRAY(IterationAccess) accesses;
    ARRAY(IterationExit) exits;
    NodeSum ends[HOLDER_COUNT];          /* each holder as the next iteration gets it */
    uint32_t last_writers[HOLDER_COUNT]; /* lines */
    bool has_branches;                   /* that stay in the loop, and skip some of it */
    /* False if the loop is too large or tangled, or its instructions are not known. All else is
     * then empty. */
    bool is_followed;
} Iteration;

/* False when memory runs out. Deinit it either way. */
bool iteration_init(Iteration *iteration, const Listing *listing, uint32_t loop);
void iteration_deinit(Iteration *iteration);

/* Sets `step` for VARIES_BY_STEP. */
Variation iteration_variation(const Iteration *iteration, const NodeSum *sum, int64_t *step);

static inline const NodeTerm *node_inputs(const Iteration *iteration, const IterationNode *node) {
    return node->input_count ? &iteration->inputs.items[node->first_input] : NULL;
}

/* For iteration.c: works out each node's variation. */
void iteration_find_variations(Iteration *iteration);
