/* The API requests that are being answered, so that those nobody waits for can be cancelled,
 * and the page can ask how far the others are. */
#pragma once

#include "base/buffer.h"
#include "base/task.h"

#include <pthread.h>

typedef struct ApiJob {
    const char *channel; /* or NULL */
    strata_cancel *cancel;
    Buffer activity; /* this and the next two are its latest progress, under the lock */
    uint64_t done, total;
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

void job_set_progress(ApiJobs *jobs, ApiJob *job, const char *activity, uint64_t done,
                      uint64_t total);
/* Writes JSON members for the progress of a channel's latest job; none if it has no job. */
void jobs_write_progress(ApiJobs *jobs, const char *channel, Buffer *out);

/* Cancels every job, and lets no other begin. */
void jobs_close(ApiJobs *jobs);
