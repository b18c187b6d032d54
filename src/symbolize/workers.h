/* The threads of one long call: a parser each, the jobs that inflate ahead of them, progress and
 * cancellation. */
#pragma once

#include "base/system/parallel.h"
#include "symbolize/internal.h"

typedef struct {
    strata_symbolizer *symbolizer;
    const Task *task;
    Prefetches prefetches; /* run first by the next worker_pool_run */
    DebugParser *parsers[MAX_WORKERS];
    atomic_bool out_of_memory;
} WorkerPool;

static inline void worker_pool_init(WorkerPool *pool, strata_symbolizer *symbolizer,
                                    const Task *task) {
    *pool = (WorkerPool){.symbolizer = symbolizer, .task = task};
}

void worker_pool_deinit(WorkerPool *pool);

typedef void WorkerJob(void *context, size_t index, unsigned worker, DebugParser *parser);

/* Runs `count` jobs in order on every core, reporting progress if `activity` is not NULL. Fails if
 * cancelled, or if `out_of_memory` is set. */
bool worker_pool_run(WorkerPool *pool, const char *activity, size_t count, WorkerJob *job,
                     void *context, Error *error);
