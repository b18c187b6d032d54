/* The tables of AArch64. */
#pragma once

#include "isa/syntax/dialect.h"

#define AARCH64_CONDITIONS "{eq,ne,cs,hs,cc,lo,mi,pl,vs,vc,hi,ls,ge,lt,gt,le}"
/* The names that the same flags have after an SVE instruction. */
#define SVE_CONDITIONS "{none,any,nlast,last,first,nfrst,pmore,plast,tcont,tstop}"

/* Whether a register or a mnemonic ends as those of 64-bit vectors do: v0.2s. */
bool has_half_arrangement(Str text);
void aarch64_refine_decoded(DecodedInstruction *decoded);
void aarch64_refine_computation(const DecodedInstruction *decoded, Computation *computation);
void aarch64_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs);

extern const Platform aarch64_platforms[];
extern const MnemonicRow aarch64_mnemonics[];
extern const Description aarch64_descriptions[];
