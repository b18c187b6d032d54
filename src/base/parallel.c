#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    ParallelJob *job;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
} Queue;

unsigned parallel_core_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
    unsigned count = (unsigned)CPU_COUNT(&cores);
    return MIN(count, MAX_WORKERS);
}

static void *work(void *argument) {
    Queue *queue = argument;
    unsigned worker = atomic_fetch_add(&queue->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&queue->next_index, 1)) < queue->count;)
        queue->job(queue->context, index, worker);
    return NULL;
}

void parallel_for(size_t count, unsigned workers, ParallelJob *job, void *context) {
    Queue queue = {.job = job, .context = context, .count = count};
    pthread_t threads[MAX_WORKERS];
    size_t wanted = MIN(count, MIN(workers, MAX_WORKERS));
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, &queue) == 0)
        started++;
    work(&queue);
    while (started) pthread_join(threads[--started], NULL);
}
