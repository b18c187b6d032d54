/* What two sequences have in common: the core of any diff. */
#pragma once

#include "base/common.h"

#define SEQUENCE_UNMATCHED UINT32_MAX

typedef struct {
    const uint64_t *keys; /* items are equal if their keys are */
    uint32_t count;
} Sequence;

/* Sets `partners[i]` to the item of `after` that item i of `before` became, or SEQUENCE_UNMATCHED.
 * Partners are equal items, and never cross. The time is near-linear however much differs, at the
 * price of a matching that is not always the largest. False when memory runs out. */
bool sequence_match(Sequence before, Sequence after, uint32_t *partners);
