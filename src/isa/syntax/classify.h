/* From a scanned instruction to its class: where control goes, SIMD, stack traffic. */
#pragma once

#include "isa/syntax/dialect.h"

#define NO_INSTRUCTION ((Instruction){.mnemonic = NO_TOKEN, .target = NO_TOKEN})

/* Fills in all but `mnemonic`. */
void instruction_analyze(const Dialect *dialect, const ScannedInstruction *scanned,
                         Instruction *instruction);
/* Gives a known mnemonic's token the kind that the facts call for. */
void instruction_mark(const Instruction *instruction, Token *mnemonic);

/* For dialects' `refine`. */

/* `access` is made of LOADS and STORES. Does nothing unless `address` is on the stack. */
void instruction_note_access(Instruction *instruction, const ScannedOperand *address,
                             unsigned access);
/* Settles OP_COMPUTE and OP_MOVE, given how wide the vectors are: 0 for single elements. */
void instruction_note_width(Instruction *instruction, const ScannedInstruction *scanned,
                            unsigned bits);
/* Makes it a transfer of control to an address in a register or in memory. */
void instruction_note_indirect(Instruction *instruction, Flow flow);
