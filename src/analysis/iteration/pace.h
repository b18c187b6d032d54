/* How far a machine loop's addresses move in one pass. Two builds of one source loop do work in
 * that ratio, however each was vectorised and unrolled. */
#pragma once

#include "analysis/iteration/iteration.h"

/* In bytes for each iteration. Both are 0 if no address moves by a known amount. */
typedef struct {
    uint64_t least, most;
} LoopPace;

LoopPace iteration_pace(const Iteration *iteration);
/* How many times as far a loop goes as another that has the same source; 0 if not all its
 * addresses agree. */
double pace_ratio(LoopPace pace, LoopPace other);
