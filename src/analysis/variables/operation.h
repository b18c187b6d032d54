/* An instruction as the passes of this folder see it, and the terms that describe it: values, sets
 * of registers and addresses on the stack. */
#pragma once

#include "isa/decode/computation.h"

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
