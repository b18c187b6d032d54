/* What the tracer knows of the registers. */
#pragma once

#include "inputs/binary/disassembly/disassembly.h"

typedef enum {
    VALUE_UNKNOWN,
    VALUE_NUMBER,  /* `number`, which is no address */
    VALUE_PART,    /* `number` is the part of an address that `form` says */
    VALUE_ADDRESS, /* `number` is one */
    VALUE_LOADED,  /* `number + (what was read from table << shift)` */
} ValueKind;

typedef struct {
    ValueKind kind;
    Form form;
    bool is_indexed; /* something unknown was added to the address */
    bool is_signed;
    uint8_t size, shift;
    uint32_t limit; /* what is unknown in it is below this; 0 if there is no telling */
    uint64_t number, table;
    /* The items whose operands it came from, or NULL. */
    CodeItem *source, *upper_source;
} Value;

/* No table is taken to have more entries. */
#define MAX_LIMIT 65536
#define MAX_KNOWN_REGISTERS 32

#define MAX_SPILLS 8

/* A part of an address that was put on the stack to free its register. */
typedef struct {
    Register base; /* NO_REGISTER if this is free */
    int64_t offset;
    Value value;
} Spill;

typedef struct {
    Register registers[MAX_KNOWN_REGISTERS]; /* NO_REGISTER where free */
    Value values[MAX_KNOWN_REGISTERS];
    Spill spills[MAX_SPILLS];
    int64_t stack_size;
    Register compared;    /* by the last instruction to set the flags */
    uint32_t compared_to; /* the number that it was compared with */
    uint32_t last_limit;  /* the latest bound found on any register */
    uint32_t guard;       /* that bound, if the branch into this block gave it; else 0 */
} State;

static inline Value state_get(const State *state, Register wanted) {
    const Register *found = wanted ? memchr(state->registers, wanted, MAX_KNOWN_REGISTERS) : NULL;
    return found ? state->values[found - state->registers] : (Value){0};
}

static inline void state_set(State *state, Register target, Value value) {
    if (!target) return;
    Register *found = memchr(state->registers, target, MAX_KNOWN_REGISTERS);
    if (!found) found = memchr(state->registers, NO_REGISTER, MAX_KNOWN_REGISTERS);
    if (!found) return;
    *found = value.kind != VALUE_UNKNOWN || value.limit ? target : NO_REGISTER;
    state->values[found - state->registers] = value;
}

/* Works out the value that an item puts in its `to`, and records the addresses that it refers to.
 */
Value evaluate_item(Disassembly *disassembly, CodeItem *item, const State *state);
/* What an item copies, if it is `rep movs` or has the arguments of a call to memcpy. Else zeroed.
 */
BlockCopy find_block_copy(const Disassembly *disassembly, const CodeItem *item, const State *state);
/* `rep movs` leaves its source register after what it copied, from where the last bytes are read.
 */
void follow_block_copy(const Disassembly *disassembly, BlockCopy copy, State *state);
/* The value `origin + (entry << shift)`, where `entry` was loaded from a table and `origin` is the
 * address that its entries count from. Unknown if they are anything else. */
Value value_add_origin(Value entry, uint8_t shift, Value origin);
