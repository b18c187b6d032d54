/* The threads of one long call: a workspace each, the jobs that inflate ahead of them, progress and
 * cancellation. */
#pragma once

#include "base/parallel.h"
#include "symbolize/internal.h"

typedef struct {
    strata_symbolizer *symbolizer;
    const Task *task;
    Prefetches prefetches; /* run first by the next crew_run */
    Workspace *workspaces[MAX_WORKERS];
    atomic_bool out_of_memory;
} Crew;

static inline void crew_init(Crew *crew, strata_symbolizer *symbolizer, const Task *task) {
    *crew = (Crew){.symbolizer = symbolizer, .task = task};
}

void crew_deinit(Crew *crew);

typedef void CrewJob(void *context, size_t index, unsigned worker, Workspace *workspace);

/* Runs `count` jobs in order on every core, reporting progress if `activity` is not NULL. Fails if
 * cancelled, or if `out_of_memory` is set. */
bool crew_run(Crew *crew, const char *activity, size_t count, CrewJob *job, void *context,
              Error *error);
