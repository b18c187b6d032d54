/* A batch's answers, between the solver that settles them and the caller that reads them. */
#pragma once

#include "symbolize/answer.h"

struct strata_batch {
    /* Roughly in order of address, so that each search through a unit's tables finds the path of
     * the last one in the cache, and threads seldom write to one cache line. */
    Answer *answers;
    uint32_t *slot_of; /* where each request's answer is */
    size_t count;
    ARRAY(RequestPlacement) placements;
};

/* Fills in a batch whose `count` is set and whose arrays, like `scratch`, hold that many. */
bool batch_solve(strata_batch *batch, strata_symbolizer *symbolizer, const strata_request *requests,
                 uint32_t *scratch, const Task *task, Error *error);
