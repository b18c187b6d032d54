/* What is kept of a log between dumps. A dump may show a module, a function or a loop, so the log
 * is followed by *units*: a function, a machine function, or what a module has outside its
 * functions and inner modules. Each unit has its latest state, which lies in some earlier dump. */
#pragma once

#include "ir/passes/blame.h"
#include "ir/passes/log.h"

typedef struct IrUnit IrUnit;

/* A dump that has been read. It lasts while some unit's state is in it. */
typedef struct {
    IrProgram *program;
    IrUnit *root;          /* the first unit that got a state from it */
    uint64_t hash;         /* of its text */
    uint64_t outside_hash; /* of the text outside its functions; 0 until that is needed */
    size_t holders;        /* its reference count */
    /* how many units got their state from it, and how many still have that state */
    size_t unit_count, units_left;
    bool is_whole; /* it has the definitions that its functions refer to */
} IrSnapshot;

typedef struct {
    IrSnapshot *snapshot; /* NULL for no state */
    IrId op;
} IrUnitState;

typedef enum { IR_UNIT_FUNCTION, IR_UNIT_MACHINE, IR_UNIT_MODULE } IrUnitKind;

/* The units of one kind that have one symbol. Each of MLIR's modules has names of its own. */
typedef struct {
    IrUnitKind kind;
    const char *symbol;
    IrUnit *first, *last;
    size_t orphan_count; /* of those that no module has been seen to hold */
    uint64_t counted_at; /* the dump that `count_in_dump` is for */
    size_t count_in_dump;
    bool has_warned;
} IrNamesakes;

/* A pass's name is interned, so runs of one pass have equal pointers. */
typedef struct {
    const char *pass;
    IrDumpKind kind;
} IrDumpOrigin;

struct IrUnit {
    IrNamesakes *namesakes;
    IrUnit *next_namesake;
    IrUnit *parent; /* the module that holds it, if a dump has shown that */
    /* Twins are units of one name in one module, such as modules that have no name. `twin` is the
     * next of them. In the first, `last_twin` is the one that was last found in a dump. */
    IrUnit *twin, *last_twin;
    uint32_t twin_number;    /* from 1 */
    const char *path;        /* as IrFunction has it */
    const char *parent_path; /* that `path` was made from */
    bool is_wanted;
    bool has_newer_child; /* something in it was dumped since it last was */
    bool is_outermost;    /* a module that surely is in no other */

    IrUnitState state; /* none before it is first seen, and after it is removed */
    /* Its state in a whole dump, if the dumps since that were partial, and showed no change. */
    IrUnitState whole_state;
    uint64_t digest;  /* of `state`; 0 until that is needed */
    uint64_t seen_at; /* the banner of the last dump that had it */
    /* Which pass made the unit's first dump, and which its last. `first_dump` is set only if that
     * dump was of this unit by itself. */
    IrDumpOrigin first_dump, last_dump;
    /* The banner's line of the first dump since `state` that may have shown either this unit or a
     * namesake; 0 if there was none. */
    uint64_t in_doubt_since;
    IrHistory history;
};

/* Start from a zeroed one. */
typedef struct {
    ARRAY(IrUnit *) all;
    StrMap namesakes; /* by a letter for the kind, and the symbol */
    Map children;     /* a module and an IrNamesakes, to the first such unit in the module */
    Map snapshots;    /* by the hash of their text */
    Buffer key;
    Arena arena;
} IrUnits;

void ir_units_deinit(IrUnits *units);

/* Those that return a pointer give NULL when memory runs out. */

/* Finds or adds the group of units that have a kind and a symbol. The symbol is that of `op`, which
 * may be 0, with `suffix` after it. */
IrNamesakes *ir_find_namesakes(IrUnits *units, IrUnitKind kind, const IrProgram *program, IrId op,
                               Str suffix);
/* A unit with no state and no parent. */
IrUnit *ir_add_unit(IrUnits *units, IrNamesakes *namesakes);
/* The module's first unit of that name, or NULL if it has none. */
IrUnit *ir_find_child(const IrUnits *units, const IrUnit *module, const IrNamesakes *namesakes);
/* Puts a unit that has no parent in a module, after any others of its name. */
bool ir_add_child(IrUnits *units, IrUnit *module, IrUnit *unit);
bool ir_unit_is_within(const IrUnit *unit, const IrUnit *module);

/* Takes over the program. The caller is the result's first holder. */
IrSnapshot *ir_snapshot_create(IrProgram *program);
void ir_snapshot_release(IrUnits *units, IrSnapshot *snapshot);
/* Sets a unit's `state` and `whole_state`, holding their snapshots and releasing the old ones.
 * Either may be none. */
void ir_unit_set_state(IrUnits *units, IrUnit *unit, IrUnitState state, IrUnitState whole_state);

static inline IrPart ir_state_part(IrUnitState state) {
    return (IrPart){state.snapshot->program, state.op};
}
