/* LLVM's loop passes dump only the loop, its preheader and its exits. Putting those blocks in the
 * place of their old selves gives a whole function again, which can be compared like any other. */
#pragma once

#include "ir/comparison.h"

/* Appends the text of `function` as it is with `fragment` in it, or nothing if the fragment has
 * nothing new. A name outside the fragment that would clash gets `step` as a suffix. */
bool ir_splice_fragment(IrPart function, IrPart fragment, uint32_t step, Buffer *out, Error *error);
