/* Follows operations from dump to dump, to tell the history of those that have some text in them.
 * An operation may get that text in any later pass, so the changes to all of them are kept. */
#pragma once

#include "ir/diff/comparison.h"

/* The run of a pass on one function. Its strings last as long as the IrBlame. */
typedef struct {
    uint32_t step;
    uint64_t line;
    const char *pass, *function, *path; /* as strata_ir_change has them */
} IrPassRun;

/* Gives each operation of a function an ID that lasts from dump to dump. */
typedef struct {
    uint32_t *ids; /* for each operation of the part; 0 if nothing has happened to it yet */
    IrPassRun first_seen;
} IrHistory;

typedef struct {
    Buffer wanted, scratch;
    ARRAY(bool) matches; /* for each ID */
    ARRAY(strata_ir_event) events;
    Arena arena;
    bool failed;
} IrBlame;

void ir_blame_init(IrBlame *blame, Str text);
void ir_blame_deinit(IrBlame *blame);

/* Starts a history afresh from a state whose past is not known. */
void ir_blame_start(IrBlame *blame, IrHistory *history, IrPart part, IrCompareOptions options,
                    IrPassRun run);
/* Carries a history from the old side of a comparison to the new, and records what `run` did to
 * each operation. */
void ir_blame_advance(IrBlame *blame, IrHistory *history, const IrComparison *comparison,
                      IrPassRun run);

/* Leaves only the events of operations that matched, sorted by operation. */
bool ir_blame_finish(IrBlame *blame, Error *error);
