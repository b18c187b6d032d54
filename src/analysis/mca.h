/* Asks llvm-mca how many cycles each innermost loop takes, in one run for all of them. */
#pragma once

#include "base/task.h"
#include "listing/listing.h"

/* `cpu` is NULL for this machine's, or a common one of another architecture. */
bool mca_add(Listing *listing, const char *cpu, const Task *task, Error *error);
