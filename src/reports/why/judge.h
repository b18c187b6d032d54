/* What a compile made of a loop, told by its code. */
#pragma once

#include "analysis/loops/loops.h"

#include <strata/why.h>

typedef struct {
    strata_outcome outcome;
    const SourceLoop *loop; /* NULL if no machine loop is left */
    uint32_t vector_bits;
    bool scalable;
    /* The vectoriser refused it, but all its data is in vectors already, as with intrinsics. */
    bool has_own_vectors;
    const char *remark; /* the listing's, or NULL */
    const char *callee; /* the listing's, for STRATA_OUTCOME_LIBRARY_CALL */
} LoopJudgement;

/* Each of these is false when memory runs out. */

bool judge_own_loop(const Listing *listing, const SourceLoop *loop, LoopJudgement *judgement);
/* Finds, among another build's loops, the same statement in the same inlined copy. */
bool judge_counterpart(const Listing *listing, const SourceLoop *loop, const SourceLoops *others,
                       LoopJudgement *judgement);
