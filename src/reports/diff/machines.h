/* The tables behind reports/diff/convention.h. Lists are written as base/word_list.h describes, and
 * a mnemonic that ends in `*` stands for all that start so. */
#pragma once

#include "reports/diff/convention.h"

enum { ANY_COUNT = -1 };

/* What an instruction does to its destination: the first operand, or in AT&T's syntax the last.
 * Its other operands, and every register in an address, are read. */
typedef enum {
    EFFECT_READS,
    EFFECT_WRITES,
    EFFECT_WRITES_TWO, /* the next operand too */
    EFFECT_UPDATES,
    EFFECT_MERGES, /* writes it from memory, but updates it from a register */
} Effect;

typedef struct {
    const char *mnemonics;
    int operand_count;
    Effect effect;
    const char *reads, *writes; /* registers that it does not name; may be NULL */
} EffectRow;

typedef struct Machine {
    /* Families, by the name of their widest register. */
    const char *scratch, *preserved, *arguments, *early_arguments, *results;
    const EffectRow *rows; /* the first that fits is taken, and the last fits all */
    const char *idioms;    /* whose result does not depend on a register that is both sources */
    uint64_t (*width)(Str name);
} Machine;

/* NULL if the language has no registers. */
const Machine *machine_for(Syntax syntax);
