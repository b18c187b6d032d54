/* One function on its way to having names. The passes run in this order, each in its own file:
 *
 *     operations.c  decodes the instructions
 *     frame.c       finds which registers point into the stack, and its spill slots
 *     values.c      numbers the values in registers and slots, as SSA form does
 *     bindings.c    ties the debug information's variables to those values
 *
 * Then facts.c asks, for each instruction that touches memory:
 *
 *     pointers.c    lists what its address may point into, by way of the values that it came from
 *     accesses.c    chooses the one that fits, or none if they disagree
 *     wording.c     writes that as an expression
 *
 * Last, lives.c says where each variable is kept.
 */
#pragma once

#include "analysis/dominators.h"
#include "analysis/variables/operation.h"
#include "debuginfo/declarations/path.h"
#include "isa/abi/convention.h"
#include "listing/lives.h"
#include "symbolize/declarations.h"

typedef struct {
    StackAddress address;
    uint16_t size;
    bool is_loaded;
} SpillSlot;

/* One of the values that meet in a phi. */
typedef struct {
    ValueId phi, value;
    uint32_t operation; /* the last before it gets there */
} PhiInput;

/* A stretch of operations before each of which a variable, or a piece of it, is `value + delta`. */
typedef struct {
    ValueId value;
    int64_t delta;
    uint32_t first, end;
    const VariableLocation *location; /* NULL if it is only known to be an argument of this type */
    const DataType *type;             /* of the variable or its piece; NULL if that is not known */
    Register in_register;             /* if it is */
    ValueId exact;                    /* the value that is that sum, or 0 */
    /* These repeat what a search through many bindings would have to fetch for each. */
    DominatedBlocks dominated; /* by the block of `first` */
    bool is_pointer;
} Binding;

/* A variable, or a piece of one, that is in memory on the stack. */
typedef struct {
    StackAddress address;
    uint64_t size;
    uint32_t first, end; /* operations; a home is there wherever it is in scope */
    const VariableLocation *location;
} StackVariable;

/* A pointer to something on the stack, which may be a temporary that has no variable. */
typedef struct {
    StackAddress address;
    uint64_t size;
    Binding binding;
} StackPointee;

/* A stretch of operations that a location covers. */
typedef struct {
    uint32_t first, end;
    const VariableLocation *location;
    Register base;
} LocationRun;

/* The variable that a register holds before an operation. */
typedef struct {
    uint32_t operation;
    Register family;
    const VariableLocation *location;
} HeldVariable;

typedef struct {
    Listing *listing;
    const Convention *convention;
    ModuleDeclarations *module;
    DeclarationReader *reader;
    FunctionVariables declared;
    Graph graph;
    Dominators dominators;

    struct {
        MachineOperation *items; /* in `arena` */
        size_t count;
    } operations;
    ARRAY(uint32_t) block_starts; /* the first operation of each block, and one past the last */
    ARRAY(LocationRun) runs;      /* by their first operations */
    StackAddress *run_addresses;  /* for each run: where on the stack its variable is, or points */
    ARRAY(StackVariable) stack_variables;
    ARRAY(StackPointee) stack_pointees;
    ARRAY(SpillSlot) slots;
    bool *entries;                /* for each block: paths begin there */
    RegisterSet changed_at_entry; /* by a loop that starts at the function's first instruction */
    ARRAY(PhiInput) phi_inputs;   /* by phi */
    ValueId *replacements;    /* while values are numbered: each needless phi's sole input, or 0 */
    ARRAY(Binding) bindings;  /* by value */
    ARRAY(HeldVariable) held; /* by operation; only where that or the last one names the register */
    bool *is_library;       /* for each variable: it is a system header's, or has a reserved name */
    uint32_t *life_numbers; /* for each variable: one more than its index in `living`, or 0 */
    bool *is_reassigned;    /* for each variable: it may have more than one value */

    Map phi_pointers, counters;   /* what each phi is, as a pointer and as an index */
    Map counter_starts;           /* of the phis that variables name */
    struct KnownAccess *accesses; /* two for each operation */
    Map stored;                   /* the keys of the accesses that write */
    size_t work_left;
    unsigned depth, name_depth, wording_depth; /* of three recursions */
    size_t next_held;
    Arena arena; /* its `failed` stands for the whole function */

    /* These last from one function to the next. */
    ARRAY(LivingVariable) living;
    ARRAY(VariableStay) stays;
    ARRAY(VariableUse) uses;
    ARRAY(StructUse) struct_uses;
    Buffer text, scratch;
    StrMap texts; /* those that the listing has a copy of */
} NamedFunction;

static inline bool function_check(NamedFunction *function, bool succeeded) {
    function->arena.failed |= !succeeded;
    return succeeded;
}

/* Counts steps against the function's bound on time. False once that is reached. */
static inline bool function_spend(NamedFunction *function, size_t steps) {
    function->work_left -= MIN(function->work_left, steps);
    return function->work_left > 0;
}

/* The same for a search through a list, whose items are much quicker than a step. */
static inline bool function_spend_scan(NamedFunction *function, size_t count) {
    return function_spend(function, count / 16);
}

static inline const LocalVariable *variable_at(const NamedFunction *function,
                                               const VariableLocation *location) {
    return &function->declared.variables.items[location->variable];
}

static inline bool is_library_variable(const NamedFunction *function,
                                       const VariableLocation *location) {
    return function->is_library[location->variable];
}

static inline uint32_t inline_depth_of(const NamedFunction *function,
                                       const VariableLocation *location) {
    return function->declared.scopes.items[variable_at(function, location)->scope].inline_depth;
}

/* An inlined library function's `this` or `self`, which would be taken for the user's own. */
static inline bool is_library_receiver(const NamedFunction *function,
                                       const VariableLocation *location) {
    Str name = str_of(variable_at(function, location)->name);
    return is_library_variable(function, location) && inline_depth_of(function, location) &&
           (str_is(name, "this") || str_is(name, "self"));
}

/* ARM's s0 to s3, d0 and d1 are all of one family. Values are numbered by family, so a variable in
 * one of those is tied to no value, and is only told where an instruction names its register. */
static inline bool is_shared_family(const NamedFunction *function, Register family) {
    return function->listing->syntax == STRATA_SYNTAX_ARM && family < FAMILY_LIMIT &&
           function->convention->is_grouped[family];
}

static inline bool is_in_scope(const NamedFunction *function, const VariableLocation *location,
                               uint32_t operation) {
    return scope_holds(&function->declared, variable_at(function, location)->scope,
                       function->operations.items[operation].scope);
}

/* Each of these is false if the function is too large, or if memory ran out. */
bool find_operations(NamedFunction *function, const CodeOrigin *origins, size_t origin_count);
bool find_frame(NamedFunction *function);
bool number_values(NamedFunction *function);

/* The listing's text has a symbol demangled, and the line's link has the symbol itself. */
Str symbol_as_linked(const Listing *listing, uint32_t index, Str spelled);
/* literals.c */
void rewrite_literal(const Listing *listing, MachineOperation *operation);
