#include "symbolize/workers.h"

/* How much is inflated between two looks at the cancel handle. */
#define PREFETCH_STEP (16 * MIB)

typedef struct {
    WorkerPool *pool;
    const char *activity;
    size_t count;
    WorkerJob *job;
    void *context;
    atomic_size_t done;
} WorkerRound;

void worker_pool_deinit(WorkerPool *pool) {
    /* Parsers are returned in reverse, so that the next call's first worker borrows the one with
     * the warmest memory. */
    for (size_t i = MAX_WORKERS; i-- > 0;)
        symbolizer_return_parser(pool->symbolizer, pool->parsers[i]);
    array_deinit(&pool->prefetches);
}

static void prefetch(const WorkerPool *pool, const Prefetch *job) {
    for (uint64_t at = 0; at < job->size && !task_cancelled(pool->task); at += PREFETCH_STEP)
        inflater_fetch_expected(job->inflater, at, MIN(PREFETCH_STEP, job->size - at));
}

static void run_job(void *context, size_t index, unsigned worker) {
    WorkerRound *round = context;
    WorkerPool *pool = round->pool;
    if (task_cancelled(pool->task) || pool->out_of_memory) return;
    if (index < pool->prefetches.count) {
        prefetch(pool, &pool->prefetches.items[index]);
        return;
    }
    DebugParser **parser = &pool->parsers[worker];
    if (!*parser && !(*parser = symbolizer_borrow_parser(pool->symbolizer))) {
        pool->out_of_memory = true;
        return;
    }
    round->job(round->context, index - pool->prefetches.count, worker, *parser);
    if (round->activity) task_progress(pool->task, round->activity, ++round->done, round->count);
}

bool worker_pool_run(WorkerPool *pool, const char *activity, size_t count, WorkerJob *job,
                     void *context, Error *error) {
    WorkerRound round = {pool, activity, count, job, context, 0};
    size_t total = pool->prefetches.count + count;
    parallel_for(total, total > 1 ? parallel_core_count() : 1, run_job, &round);
    pool->prefetches.count = 0;
    return task_continue(pool->task, error) && (!pool->out_of_memory || FAIL_NO_MEMORY(error));
}
