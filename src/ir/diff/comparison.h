/* Two programs, or parts of them, with each operation paired to what it became.
 *
 * Pairing (align.c) goes by likeness, and decides only how small the diff is. Judging
 * (comparison.c) then calls a pair the same only if their shapes are equal and all that they
 * mention is paired too. So a bad pairing makes a long diff, never an empty one. */
#pragma once

#include "base/task.h"
#include "ir/diff/op_hash.h"

/* A function, or the whole program for 0. */
typedef struct {
    const IrProgram *program;
    IrId op;
} IrPart;

typedef struct {
    /* Two dumps of a log. Those of one LLVM function lack its attribute groups, and its outside
     * values if they show only a loop. */
    bool are_dumps;
    bool skips_functions;
    /* NULL, or for each line of the second text, the operation of the first that it is a copy of
     * (0 for none). A copy is the same, whatever it now mentions. */
    const IrId *origins;
} IrCompareOptions;

typedef enum {
    IR_IGNORED,
    IR_UNPAIRED, /* removed from the one side, or added to the other */
    IR_SAME,
    IR_CHANGED,
    IR_MOVED, /* paired, but out of order; a diff shows it removed and added */
} IrMatchState;

typedef struct {
    uint64_t hash;
    uint64_t context_hash; /* its shape, and those of its users and of what is inside it */
    IrId partner;
    uint8_t state;
    bool is_unordered; /* paired by its symbol, wherever it stands */
} IrMatch;

typedef ARRAY(IrId) IrOps;

typedef struct {
    const IrProgram *program;
    IrHasher hasher;
    IrId op, region; /* what is compared: one or the other */
    IrRange ops, blocks;
    IrMatch *matches;
    IrId *block_partners;
} IrSide;

/* Definitions of metadata or aliases, which make two operations differ. */
typedef struct {
    IrId before, after;
} IrDefinitions;

typedef struct {
    IrSide before, after;
    IrCompareOptions rules;
    strata_ir_counts counts;
    ARRAY(IrDefinitions) definitions;
    Map verdicts;  /* on pairs of metadata nodes and aliases */
    Map renamings; /* between things that have no partner, but are mentioned in the same places */
    bool failed;
} IrComparison;

/* Deinitialise it even after a failure. */
bool ir_comparison_init(IrComparison *comparison, IrPart before, IrPart after,
                        IrCompareOptions rules, const Task *task, Error *error);
void ir_comparison_deinit(IrComparison *comparison);

static inline bool ir_counts_are_zero(strata_ir_counts counts) {
    return !counts.added && !counts.removed && !counts.changed;
}

static inline bool ir_range_has(IrRange range, IrId id) {
    return id - range.first < range.count;
}

static inline IrMatch *ir_match(const IrSide *side, IrId op) {
    return &side->matches[op - side->ops.first];
}

static inline IrId ir_origin(const IrComparison *comparison, IrId op) {
    const IrOp *found = ir_op(comparison->after.program, op);
    const IrId *origins = comparison->rules.origins;
    return origins && found->start < found->end ? origins[found->line - 1] : 0;
}

/* A part's operations. A dump's comment on a function's attributes is the first of them. */
IrRange ir_part_ops(IrPart part, IrCompareOptions rules);
/* The operations to compare in a region, or at the top for 0. False when memory runs out. */
bool ir_collect(const IrSide *side, IrId region, IrOps *ops);

/* align.c */
void ir_align(IrComparison *comparison);

/* metadata.c: whether two numbered nodes, and all that they lead to, are the same. */
bool ir_metadata_corresponds(IrComparison *comparison, uint32_t before, uint32_t after);

typedef enum { IR_RENAMED_VALUE, IR_RENAMED_BLOCK, IR_RENAMED_NODE } IrRenamingKind;
/* Ties two things to each other, unless either is tied to something else. */
bool ir_rename(IrComparison *comparison, IrRenamingKind kind, IrId before, IrId after);
/* Remembers, once, that two definitions differ. */
void ir_note_definitions(IrComparison *comparison, IrId before, IrId after);

#define IR_DEFAULT_CONTEXT 3

/* hunks.c */
strata_ir_diff *ir_diff_create(const IrComparison *comparison, unsigned context, Error *error);
