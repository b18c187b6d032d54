/* What the files of 32-bit ARM share. */
#pragma once

#include "isa/syntax/dialect.h"

/* The bits of MnemonicRow.flags that only ARM has. */
enum {
    MULTIPLE = FIRST_OWN_FLAG,      /* ldm and stm: a base register without brackets, then a list */
    DESCENDS = FIRST_OWN_FLAG << 1, /* and the memory is below the base */
    PAIR = FIRST_OWN_FLAG << 2, /* of neighbouring registers, of which gcc names only the first */
    TYPED_LANES = FIRST_OWN_FLAG << 3, /* Helium's loads and stores, which may widen or gather */
};

/* The condition in a mnemonic, or Helium's t or e for "then" and "else". Empty if it is always
 * carried out. */
Str arm_condition(Str mnemonic, Str stem);
void arm_refine_decoded(DecodedInstruction *decoded);
void arm_refine_computation(const DecodedInstruction *decoded, Computation *computation);
void arm_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs);

extern const Platform arm_platforms[];
extern const MnemonicRow arm_mnemonics[];
