#include "symbolize/crew.h"

/* How much is inflated between two looks at the cancel handle. */
#define PREFETCH_STEP (16 * MIB)

typedef struct {
    Crew *crew;
    const char *activity;
    size_t count;
    CrewJob *job;
    void *context;
    atomic_size_t done;
} Round;

void crew_deinit(Crew *crew) {
    /* Last out, first in: the next call's first worker gets the one with the warmest memory. */
    for (size_t i = MAX_WORKERS; i-- > 0;)
        symbolizer_return_workspace(crew->symbolizer, crew->workspaces[i]);
    array_deinit(&crew->prefetches);
}

static void prefetch(const Crew *crew, const Prefetch *job) {
    for (uint64_t at = 0; at < job->size && !task_cancelled(crew->task); at += PREFETCH_STEP)
        inflater_fetch_expected(job->inflater, at, MIN(PREFETCH_STEP, job->size - at));
}

static void run_job(void *context, size_t index, unsigned worker) {
    Round *round = context;
    Crew *crew = round->crew;
    if (task_cancelled(crew->task) || crew->out_of_memory) return;
    if (index < crew->prefetches.count) {
        prefetch(crew, &crew->prefetches.items[index]);
        return;
    }
    Workspace **workspace = &crew->workspaces[worker];
    if (!*workspace && !(*workspace = symbolizer_borrow_workspace(crew->symbolizer))) {
        crew->out_of_memory = true;
        return;
    }
    round->job(round->context, index - crew->prefetches.count, worker, *workspace);
    if (round->activity) task_progress(crew->task, round->activity, ++round->done, round->count);
}

bool crew_run(Crew *crew, const char *activity, size_t count, CrewJob *job, void *context,
              Error *error) {
    Round round = {crew, activity, count, job, context, 0};
    size_t total = crew->prefetches.count + count;
    parallel_for(total, total > 1 ? parallel_core_count() : 1, run_job, &round);
    crew->prefetches.count = 0;
    return task_continue(crew->task, error) && (!crew->out_of_memory || FAIL_NO_MEMORY(error));
}
