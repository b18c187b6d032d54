#include "base/system/parallel.h"

#include "base/system/wait.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    ParallelJob *job;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    cpu_set_t cores;
} Queue;

static int allowed_cores(cpu_set_t *cores) {
    if (sched_getaffinity(0, sizeof *cores, cores) != 0) CPU_ZERO(cores);
    return CPU_COUNT(cores);
}

unsigned parallel_core_count(void) {
    cpu_set_t cores;
    unsigned count = (unsigned)allowed_cores(&cores);
    return MIN(MAX(count, 1), MAX_WORKERS);
}

static void work(Queue *queue) {
    unsigned worker = atomic_fetch_add(&queue->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&queue->next_index, 1)) < queue->count;)
        queue->job(queue->context, index, worker);
}

static void *help(void *argument) {
    Queue *queue = argument;
    sched_setaffinity(0, sizeof queue->cores, &queue->cores);
    work(queue);
    return NULL;
}

/* Starts the other threads on cores other than this one, and then frees them to go anywhere.
 * Otherwise Linux often queues a new thread behind its creator for milliseconds, which is as long
 * as a whole look-up takes. */
static size_t start_helpers(Queue *queue, pthread_t *threads, size_t wanted) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return 0;
    int here = sched_getcpu();
    if (allowed_cores(&queue->cores) > 1 && here >= 0) {
        cpu_set_t others = queue->cores;
        CPU_CLR((size_t)here, &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    size_t started = 0;
    while (started < wanted && pthread_create(&threads[started], &attributes, help, queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    return started;
}

static void join(pthread_t thread) {
    for (unsigned spins = 0; wait_spin(&spins);)
        if (pthread_tryjoin_np(thread, NULL) == 0) return;
    pthread_join(thread, NULL);
}

void parallel_for(size_t count, unsigned workers, ParallelJob *job, void *context) {
    Queue queue = {.job = job, .context = context, .count = count};
    pthread_t threads[MAX_WORKERS];
    size_t wanted = MIN(count, MIN(workers, MAX_WORKERS));
    size_t started = wanted > 1 ? start_helpers(&queue, threads, wanted - 1) : 0;
    work(&queue);
    while (started) join(threads[--started]);
}
