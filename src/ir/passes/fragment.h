/* LLVM's loop passes dump only the loop, its preheader and its exits. Putting those blocks in the
 * place of their old selves gives a whole function again, which can be compared like any other. */
#pragma once

#include "ir/diff/comparison.h"
#include "ir/print/print.h"

typedef struct {
    Buffer text;
    IrLayout layout; /* its `lines` are as IrCompareOptions.origins wants them */
} IrSplice;

/* Whether splicing would take too long: it compares each block of the fragment with the whole
 * function. */
bool ir_splice_is_too_large(IrPart function, IrPart fragment);

/* Gives the text of `function` as it is with `fragment` in it, or none if the fragment has nothing
 * new. A name outside the fragment that would clash gets `step` as a suffix. Deinitialise the
 * splice even after a failure. */
bool ir_splice_init(IrSplice *splice, IrPart function, IrPart fragment, uint32_t step,
                    Error *error);
void ir_splice_deinit(IrSplice *splice);
