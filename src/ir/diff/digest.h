/* A hash that stands for all that a comparison would look at, so that many functions can be told
 * apart without comparing each pair. */
#pragma once

#include "ir/diff/comparison.h"

/* Two parts that have equal digests have no difference. */
bool ir_digest(IrPart part, IrCompareOptions options, uint64_t *digest, Error *error);
