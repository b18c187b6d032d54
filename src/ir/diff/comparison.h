/* Two programs, or parts of them, with each operation paired to what it became.
 *
 * Pairing (align.c) goes by similarity, and decides only how small the diff is. Judging
 * (comparison.c) then calls a pair the same only if their hashes are equal and all that they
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
    /* The sides are two dumps of a log. One that shows only a loop lacks the values outside that
     * loop. */
    bool are_dumps;
    /* Either dump is of less than a whole program, so it lacks what its functions refer to. */
    bool lacks_definitions;
    /* Set by ir_comparison_init if either text was printed without the data of its resources. */
    bool ignores_blobs;
    /* Compare only what a module has outside its functions and its inner modules. */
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
    uint64_t context_hash; /* its hash, with those of its users and of what is inside it */
    IrId partner;
    uint8_t state;
    bool is_unordered; /* paired by its symbol, wherever it stands */
} IrMatch;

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
    IrCompareOptions options;
    strata_ir_counts counts;
    ARRAY(IrDefinitions) definitions;
    Map verdicts;  /* on pairs of metadata nodes and aliases */
    Map renamings; /* see ir_rename; for unpaired things that are mentioned in the same places */
    bool failed;
} IrComparison;

/* Deinitialise it even after a failure. */
bool ir_comparison_init(IrComparison *comparison, IrPart before, IrPart after,
                        IrCompareOptions options, const Task *task, Error *error);
void ir_comparison_deinit(IrComparison *comparison);
/* Says so if a comparison with this program can't see all of its constants. */
void ir_warn_of_missing_blobs(const IrProgram *program, const Task *task);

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
    const IrId *origins = comparison->options.origins;
    return origins && found->start < found->end ? origins[found->line - 1] : 0;
}

/* A part's operations. A dump's comment on a function's attributes is the first of them. */
IrRange ir_part_ops(IrPart part, IrCompareOptions options);
/* Whether an operation of the part is compared. Comments and debug information, for example, are
 * not. */
bool ir_is_compared(IrPart part, IrCompareOptions options, IrId id);
/* Whether the options leave out an operation, with all that is inside it. */
bool ir_is_skipped(IrPart part, IrCompareOptions options, IrId op);
IrHasher ir_hasher_for(IrPart part, IrCompareOptions options);
/* The operations to compare in a region, or at the top for 0. False when memory runs out. */
bool ir_collect(const IrSide *side, IrId region, IrOps *ops);

/* align.c */
void ir_align(IrComparison *comparison);

/* metadata.c: whether two numbered nodes, and all that they lead to, are the same. */
bool ir_metadata_corresponds(IrComparison *comparison, uint32_t before, uint32_t after);

/* Hashes nodes by content. Start from a zeroed one that has a `program`. */
typedef struct {
    const IrProgram *program;
    Map numbers; /* of the nodes, in the order of their first mention */
    ARRAY(IrId) nodes;
    bool failed;
} IrMetadataHasher;

/* Hashes a metadata node and all that it leads to. A node that this hasher has met before adds only
 * its place in `numbers`, so the results of one hasher mean something only when combined. */
uint64_t ir_hash_metadata(IrMetadataHasher *hasher, uint32_t number);
/* False if memory ran out. */
bool ir_metadata_hasher_deinit(IrMetadataHasher *hasher);

/* references.c: notes the definitions that differ among those that changed operations refer to. */
void ir_note_changed_references(IrComparison *comparison);

typedef enum { IR_RENAMED_VALUE, IR_RENAMED_BLOCK, IR_RENAMED_NODE } IrRenamingKind;
/* Takes `before` to have been renamed to `after`. False if either is already taken to be another.
 */
bool ir_rename(IrComparison *comparison, IrRenamingKind kind, IrId before, IrId after);
/* Remembers, once, that two definitions differ. */
void ir_note_definitions(IrComparison *comparison, IrId before, IrId after);

#define IR_DEFAULT_CONTEXT 3

/* hunks.c */
strata_ir_diff *ir_diff_create(const IrComparison *comparison, unsigned context, Error *error);
/* Adds the hunks and counts of another comparison. */
bool ir_diff_add(strata_ir_diff *diff, const IrComparison *comparison, unsigned context,
                 Error *error);
