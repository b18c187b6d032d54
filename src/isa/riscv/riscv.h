/* What the files of RISC-V share. */
#pragma once

#include "isa/syntax/dialect.h"

#define WIDTHS "{8,16,32,64}"

void riscv_refine_decoded(DecodedInstruction *decoded);
void riscv_refine_computation(const DecodedInstruction *decoded, Computation *computation);
void riscv_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs);

extern const Platform riscv_platforms[];
extern const MnemonicRow riscv_mnemonics[];
