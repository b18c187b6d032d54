/* What following addresses needs to know of a binary's instruction, beyond its Computation: what
 * the program counter reads as, and where its text has numbers that names may replace. */
#pragma once

#include "isa/decode/computation.h"

/* The top of the stack, where i386 code leaves its own address for a moment. */
enum { REGISTER_PUSHED = REGISTER_UNKNOWN - 1 };

/* The part of an instruction's text that a name may replace. It is empty where LLVM left out
 * a 0. */
typedef struct {
    uint8_t start, end;
    const char *lead; /* goes before the name; NULL if there is no slot */
} Slot;

#define MAX_WRITTEN 16

typedef struct {
    uint64_t pc; /* what REGISTER_PC reads as */
    Slot slot;   /* of the computation's `offset` */
    /* x86 may have an immediate as well. */
    Slot immediate_slot;
    int64_t immediate;
    bool may_be_absolute, immediate_may_be_absolute; /* each number may be a whole address */
    bool changes_mode;                               /* a call between ARM and Thumb */
    Register made_odd; /* what `orr r, r, #1` turns into a pointer to Thumb code, if it is one */
    Register gets_pc;  /* of a call that is made only to learn its own address */
    Register written[MAX_WRITTEN]; /* ends at NO_REGISTER */
} Addressing;

/* An instruction of a binary, while it is being analysed. */
typedef struct {
    Str text; /* LLVM's */
    uint64_t address;
    size_t size;
    bool is_thumb;
    Flow flow;
    DecodedInstruction decoded;
} BinaryInstruction;

/* Fills in what is the same on every architecture. */
void addressing_init(Addressing *addressing, const BinaryInstruction *instruction,
                     const Computation *computation);
void addressing_add_written(Addressing *addressing, Register written);
bool addressing_writes(const Addressing *addressing, Register wanted);

/* `part` is a piece of `text`. */
Slot slot_of_text(Str text, Str part, const char *lead);
/* Where an operand's number is, or where one would go. */
Slot slot_of_operand(Str text, const Operand *operand, Syntax syntax);
