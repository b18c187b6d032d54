/* What the files that follow a log share. passes.c takes each dump apart, place.c finds the unit
 * that each part is a state of, and changes.c compares that with the unit's last state. */
#pragma once

#include "ir/model/warn.h"
#include "ir/passes/passes.h"
#include "ir/passes/units.h"

typedef struct {
    const IrLogQuery *query;
    const strata_ir_log_options *options;
    IrLog *log;
    const IrDump *dump;
    const char *pass;    /* the dump's, in the units' arena */
    const char *inliner; /* if one has run since a module was last dumped */
    const IrId *origins; /* while a loop is being compared */
    strata_ir_log_summary summary;
    bool has_after_dumps, has_wanted_unit, has_wanted_pass;
    IrUnits units;
    StrMap pass_names;
    /* The one that the log last showed or named. Older LLVMs don't say whose a loop is. */
    IrUnit *last_function;
    bool shows_idle_passes; /* it has had a banner for a pass that changed nothing */
    bool has_warned_of_loops;
    IrProgram *nothing; /* what a unit is before it is made, and after it is removed */
    IrBlame blame;
    IrWarnings warnings;
    const Task *task;
    Error *error;
} IrLogFollower;

/* Each function that returns false or NULL has set the follower's error. */

/* ---- place.c ---- */

/* The unit that the outermost operation of a dump, or a function of LLVM's, is a state of. `*unit`
 * is NULL, and a warning says why, if the log does not tell. */
bool ir_place_root(IrLogFollower *follower, IrUnitState state, IrUnitKind kind, IrUnit **unit);
/* The unit of a function or module that the dump shows in `module`. `is_new` says that no earlier
 * dump can have shown it. */
IrUnit *ir_place_child(IrLogFollower *follower, IrUnit *module, IrUnitState state, bool *is_new);
/* Counts each name in a dump of a module. Call it before placing what is inside. */
bool ir_count_namesakes(IrLogFollower *follower, IrUnitState module);
/* Finds or adds the unit of the LLVM function with that symbol. */
IrUnit *ir_place_symbol(IrLogFollower *follower, Str symbol);

/* ---- changes.c ---- */

bool ir_wants_pass(const IrLogFollower *follower, const char *pass);
/* Moves a unit on to a state, and reports what changed. With `is_new`, one that had no state was
 * made by this pass; otherwise its past is unknown. */
bool ir_advance_unit(IrLogFollower *follower, IrUnit *unit, IrUnitState state, bool is_new);
/* Reports that a unit is gone. */
bool ir_remove_unit(IrLogFollower *follower, IrUnit *unit);
/* Drops a unit's state, and reports nothing. */
void ir_forget_unit(IrLogFollower *follower, IrUnit *unit);
