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
 */
#pragma once

#include "analysis/dominators.h"
#include "debuginfo/declarations/path.h"
#include "isa/abi/convention.h"
#include "isa/decode/computation.h"
#include "symbolize/declarations.h"

/* A location is a family of registers, or from FIRST_SLOT on a spill slot. */
enum { FIRST_SLOT = 128, LOCATION_BITS = 10, LOCATION_LIMIT = 1 << LOCATION_BITS };

/* A value is known by where it first is: the operation that puts it in a location, or the block at
 * whose start it is there because paths meet (a phi) or begin. 0 is no value. */
typedef uint32_t ValueId;
#define VALUE_AT_BLOCK ((ValueId)1 << 31)
#define MAX_OPERATIONS ((VALUE_AT_BLOCK >> LOCATION_BITS) - 1)

static inline ValueId value_made_by(uint32_t operation, unsigned location) {
    return operation << LOCATION_BITS | location;
}

/* The block is numbered from the function's first. */
static inline ValueId value_at_block(uint32_t block, unsigned location) {
    return VALUE_AT_BLOCK | block << LOCATION_BITS | location;
}

static inline uint32_t value_origin(ValueId value) {
    return (value & ~VALUE_AT_BLOCK) >> LOCATION_BITS;
}

static inline unsigned value_location(ValueId value) {
    return value & (LOCATION_LIMIT - 1);
}

/* An address on the stack. It counts from the canonical frame address, or else from wherever an
 * operation that realigns the stack or allocates on it left the stack pointer. */
enum { ANCHOR_NONE, ANCHOR_CFA, FIRST_OPERATION_ANCHOR };

typedef struct {
    uint32_t anchor;
    int32_t offset;
} StackAddress;

typedef struct {
    uint64_t bits[2];
} RegisterSet;

static inline bool register_set_has(RegisterSet set, unsigned family) {
    return family < FIRST_SLOT && set.bits[family / 64] >> family % 64 & 1;
}

static inline void register_set_add(RegisterSet *set, unsigned family) {
    if (family && family < FIRST_SLOT) set->bits[family / 64] |= (uint64_t)1 << family % 64;
}

/* Takes the lowest from the set. NO_REGISTER if it is empty. */
static inline Register register_set_take(RegisterSet *set) {
    uint64_t *bits = &set->bits[set->bits[0] == 0];
    if (*bits == 0) return NO_REGISTER;
    unsigned family = (unsigned)__builtin_ctzll(*bits) + 64 * (unsigned)(bits - set->bits);
    *bits &= *bits - 1;
    return (Register)family;
}

/* A register that an instruction names outside its memory operand's brackets, or inside them. */
typedef struct {
    Str name;
    Register family;
    uint8_t access;
    bool is_in_address;
} NamedRegister;

enum { MOST_NAMED = 6 };

/* An instruction. */
typedef struct {
    uint32_t line, block; /* the block is numbered from the function's first */
    uint64_t address;     /* the debug information's; it may be that of an earlier label */
    uint32_t after_call;  /* the operation that follows the last call before this one, or 0 */
    uint32_t scope;       /* the innermost at that address */
    bool has_own_address, is_call;
    bool is_stack_access;     /* its memory is at `stack`, plus any index */
    bool has_unknown_address; /* its memory operand has a part that is not followed */
    Access memory_access; /* ACCESS_NONE if it has no memory operand, or only takes its address */
    Computation computation; /* its `symbol` is a linkage name */
    SymbolUse symbol_use;
    RegisterSet written;
    NamedRegister named[MOST_NAMED];
    uint8_t named_count;

    /* From frame.c. */
    StackAddress stack; /* of its sum, less any index, if its base points into the stack */
    uint16_t slots[2];  /* that it loads or stores whole; the second is a pair's. Or 0. */
    StackAddress stack_pointer;

    /* From values.c: what the computation's registers hold before it, and `to` and `second` after.
     */
    ValueId base, index, plus, stored[2], results[2];
    ValueId slot_values[2]; /* before it */
} MachineOperation;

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

    ARRAY(MachineOperation) operations;
    ARRAY(uint32_t) block_starts; /* the first operation of each block, and one past the last */
    ARRAY(LocationRun) runs;      /* by their first operations */
    StackAddress
        *run_addresses; /* for each run: the address on the stack that its variable is at, or is */
    ARRAY(StackVariable) stack_variables;
    ARRAY(StackPointee) stack_pointees;
    ARRAY(SpillSlot) slots;
    bool *entries;                /* for each block: paths begin there */
    RegisterSet changed_at_entry; /* by a loop that starts at the function's first instruction */
    ARRAY(PhiInput) phi_inputs;   /* by phi */
    Map replacements;             /* of a phi whose inputs are all one value */
    ARRAY(Binding) bindings;      /* by value */
    ARRAY(HeldVariable) held; /* by operation; only where that or the last one names the register */
    bool *is_library;    /* for each variable: it is a system header's, or has a reserved name */
    bool *is_reassigned; /* for each variable: it may have more than one value */

    Map phi_pointers,
        counters; /* what each phi has been found to be, as a pointer and as an index */
    struct KnownAccess *accesses; /* two for each operation */
    Map stored;                   /* the keys of the accesses that write */
    size_t work_left;
    unsigned depth, name_depth, wording_depth; /* of three recursions */
    size_t next_held;
    Arena arena; /* its `failed` stands for the whole function */

    /* These last from one function to the next. */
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

/* bindings.c. Values are numbered in one walk over the operations, and it calls these on its way.
 */

typedef struct {
    NamedFunction *function;
    size_t next_run;
    ARRAY(struct ActiveRun) active;
} BindingWalk;

/* `values` has what is in each location before the operation. */
void bindings_visit(BindingWalk *walk, uint32_t operation, const ValueId *values);
void bindings_finish(BindingWalk *walk);

/* The bindings of a value that is no sum with a constant: from the result up to `*end`. */
const Binding *bindings_of(const NamedFunction *function, ValueId value, const Binding **end);

static inline bool binding_holds(const Binding *binding, uint32_t operation) {
    return operation >= binding->first && operation < binding->end;
}

/* Whether the variable's name means the binding's value at an operation. It does where the binding
 * holds, and anywhere if the variable never has another value. */
bool binding_names(const NamedFunction *function, const Binding *binding, uint32_t operation);

/* Which part of its variable a location has. */
void piece_find_path(const NamedFunction *function, const VariableLocation *location,
                     MemberPath *path);

/* calls.c */

void bind_arguments(NamedFunction *function, uint32_t operation, const ValueId *values);
/* The type of a value that a call returned, or NULL. */
const DataType *type_of_result(const NamedFunction *function, ValueId value);

/* values.c */

/* The operation that computed a value, or NULL. */
const MachineOperation *value_definition(const NamedFunction *function, ValueId value);
/* Follows the sums with constants that a value came from, and adds those to `*offset`. The result
 * is 0 if the value is a constant. */
ValueId value_less_constant(const NamedFunction *function, ValueId value, int64_t *offset);
/* A phi's inputs: from the result up to `*end`. There are none for any other value. */
const PhiInput *phi_inputs_of(const NamedFunction *function, ValueId value, const PhiInput **end);

static inline int64_t wrapping_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_product(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline StackAddress stack_address_plus(StackAddress address, int64_t distance) {
    int64_t offset = wrapping_sum(address.offset, distance);
    bool fits = address.anchor && offset > INT32_MIN / 2 && offset < INT32_MAX / 2;
    return fits ? (StackAddress){address.anchor, (int32_t)offset} : (StackAddress){0};
}
