/* What the decoder does not tell of an instruction: its kind of arithmetic, and its use of the
 * condition flags. */
#pragma once

#include "analysis/iteration/iteration.h"
#include "isa/decode/computation.h"

NodeKind node_kind_of(const Line *line, Str mnemonic);
/* The operand that a scalar fused multiply-add adds, or NO_OPERAND. */
unsigned fused_addend(const Line *line, const DecodedInstruction *decoded);
bool instruction_sets_flags(Syntax syntax, const Line *line, Str mnemonic);
bool instruction_reads_flags(Str mnemonic);
