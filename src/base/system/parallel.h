/* Spreads jobs over the cores. Threads live only as long as the call. */
#pragma once

#include "base/common.h"

#define MAX_WORKERS 64

/* The cores that this process may use, from 1 to MAX_WORKERS. */
unsigned parallel_core_count(void);

/* `worker` is below the number of workers, and no two jobs run at once under the same one. */
typedef void ParallelJob(void *context, size_t index, unsigned worker);

/* Runs jobs 0 to count - 1, starting them in that order, on up to `workers` threads, of which the
 * caller's is one. If threads can't be had, fewer do the work. */
void parallel_for(size_t count, unsigned workers, ParallelJob *job, void *context);
