/* What an instruction computes, in terms that are the same on every processor. It covers what is
 * needed to follow addresses, indexes and variables through registers and the stack. Registers
 * that are written but not mentioned here get values that can't be followed. */
#pragma once

#include "isa/decode/decode.h"

/* "The sum" is `base + (index << shift) + symbol + offset`. A jump's or a call's `to` is
 * REGISTER_PC; so is the `base` of a number that counts from the instruction's own address. */
typedef enum {
    ACTION_NONE,
    ACTION_COPY,       /* `to` gets the low `size` bytes of `base`, widened */
    ACTION_SUM,        /* `to` gets the sum */
    ACTION_LOAD,       /* `to` gets `plus + (what is at the sum << plus_shift)` */
    ACTION_STORE,      /* `stored` goes to the sum; NO_REGISTER there is a constant */
    ACTION_ACCESS,     /* what is at the sum is read or written in some other way */
    ACTION_PART,       /* `to` gets the sum, as the part of an address that `form` says */
    ACTION_UPPER_HALF, /* `offset` goes above the low 16 bits of `to` */
    ACTION_NUMBER,     /* `to` gets `offset` */
    ACTION_SCALE,      /* `to` gets `base << shift`, or `base >> shift` if `shifts_right` */
    ACTION_MASK,       /* `to` gets `base & offset` */
    ACTION_COMPARE,    /* `base` is compared with `index`, or if there is none with `offset` */
    ACTION_DIFFERENCE, /* `to` gets `base - (index << shift)` */
    ACTION_PRODUCT,    /* `to` gets `plus + base * index`, or with no index `base * offset` */
} Action;

/* The part of an address that an operand holds. Each low part follows its high part. */
typedef enum {
    FORM_WHOLE,
    FORM_HIGH,
    FORM_LOW,
    FORM_PC_HIGH,
    FORM_PC_LOW,
    FORM_FROM_PC,   /* a word of data that is added to the program counter */
    FORM_FROM_BASE, /* a distance from the global offset table, or from RISC-V's gp */
    FORM_COUNT,
} Form;

/* The unsigned comparisons, which are what guard a jump table. */
typedef enum { WHEN_OTHER, WHEN_ABOVE, WHEN_AT_LEAST, WHEN_AT_MOST, WHEN_BELOW } Condition;

enum { NO_OPERAND = UINT8_MAX };

typedef struct {
    Action action;
    Form form;           /* of ACTION_PART */
    Condition condition; /* of a branch, or in ARM's code of any conditional instruction */
    Register to, base, index, plus, stored;
    Register second;      /* the other of a pair that is loaded or stored, at the higher address */
    Register compared[2]; /* by a branch that makes its own comparison */
    uint8_t shift, plus_shift;
    uint8_t operand; /* the one that has `offset`, `symbol` and any segment; or NO_OPERAND */
    uint16_t size;   /* of the memory, or of what is copied, in bytes; 0 if not known */
    bool is_signed;  /* what is loaded or copied, or else the index, is sign-extended */
    bool shifts_right;
    bool is_difference;  /* the operand has the opposite of `offset` */
    bool is_conditional; /* it may not happen */
    int64_t offset;
    uint64_t bits; /* of the memory, if only those are tested or changed; else 0 */
    Str symbol;
    /* How far write-back moves `base` once the sum is taken. Pushes and pops count. */
    int32_t base_change;
    int32_t stack_growth; /* how far the stack pointer goes down, if that is a constant */
} Computation;

/* Works out what an instruction computes. If the instruction is not known, this can only say that
 * it has an operand in memory. */
void instruction_compute(const DecodedInstruction *decoded, Computation *computation);

/* What an operand makes of its symbol. */
typedef enum {
    SYMBOL_WHOLE, /* its address, or its place among a thread's variables */
    SYMBOL_HIGH,  /* the high part of that, which another instruction completes */
    SYMBOL_LOW,
    SYMBOL_PAIRED_LOW, /* RISC-V's: it means what the instruction with the high part means */
    SYMBOL_SLOT,       /* the entry of the global offset table that holds its address */
    SYMBOL_FROM_BASE,  /* its distance from that table */
    SYMBOL_NOT_FOLLOWED,
} SymbolUse;

SymbolUse operand_symbol_use(const Operand *operand);
