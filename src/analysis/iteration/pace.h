/* How many elements an iteration of a machine loop deals with, told by how far its addresses move.
 * The compiler's remarks can't say, since later passes unroll loops further. */
#pragma once

#include "analysis/iteration/iteration.h"

/* In bytes for each iteration. Both are 0 if no address moves by a known amount. */
typedef struct {
    uint64_t least, most;
} LoopPace;

LoopPace iteration_pace(const Iteration *iteration);
/* How many of the source's iterations a scalar loop does in one, or 0 if that can't be told. */
uint64_t iteration_unrolling(const Iteration *iteration);
/* How many times as far a loop goes as another that has the same source; 0 if not all its
 * addresses agree. */
double pace_ratio(LoopPace pace, LoopPace other);
