/* The API requests that are being answered, so that those nobody waits for can be cancelled. */
#pragma once

#include "base/task.h"

#include <pthread.h>

typedef struct ApiJob {
    const char *channel; /* or NULL */
    strata_cancel *cancel;
    struct ApiJob *next;
} ApiJob;

typedef struct {
    pthread_mutex_t lock;
    ApiJob *first;
    bool closed;
} ApiJobs;

#define JOBS_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Registers a job, and cancels those under way on the same `channel`. That may be NULL for none,
 * and must outlast the job. */
bool job_begin(ApiJobs *jobs, ApiJob *job, const char *channel, Error *error);
void job_end(ApiJobs *jobs, ApiJob *job);

/* Cancels every job, and lets no other begin. */
void jobs_close(ApiJobs *jobs);
