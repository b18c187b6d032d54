/* What became of each source loop of the functions in a diff. */
#pragma once

#include "reports/diff/diff.h"

typedef strata_loop_place StatementPlace;
typedef strata_compared_loop ComparedLoop;
typedef strata_loop_change LoopChange;

/* Fills in `loops` for each function of machine code that changed. */
bool diff_add_loops(Diff *diff, Error *error);

/* 1 if a loop gained vector code, -1 if it lost it, and else 0. */
static inline int loop_change_in_vectors(const LoopChange *change) {
    if (!change->before || !change->after) return 0;
    return (change->after->kind != STRATA_LOOP_SCALAR) -
           (change->before->kind != STRATA_LOOP_SCALAR);
}

/* False if the vector loops are in the same places among a function's loops on both sides. It needs
 * no source lines, which are costly to find in a binary. */
bool change_may_move_vector_code(const Diff *diff, const Change *change);
/* Copies the loops that gained or lost vector code. NULL if none did. */
const LoopChange *const *copy_vector_changes(Arena *arena, const LoopChange *const *loops);
