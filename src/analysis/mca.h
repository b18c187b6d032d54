/* Asks llvm-mca how many cycles each innermost loop takes, in one run for all of them. */
#pragma once

#include "base/task.h"
#include "listing/listing.h"

/* `cpu` is NULL for this machine's, or a common one of another architecture. */
bool mca_add(Listing *listing, const char *cpu, const Task *task, Error *error);

typedef struct {
    double cycles; /* for each iteration; 0 if llvm-mca can't take one of the instructions */
    char cpu[48];  /* the model that it used */
} LoopTiming;

/* Times one innermost loop, and leaves the listing as it is. */
bool mca_time_loop(const Listing *listing, uint32_t loop, const char *cpu, LoopTiming *timing,
                   const Task *task, Error *error);
