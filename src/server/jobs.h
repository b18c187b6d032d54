/* The API requests that are being answered, so that those nobody waits for can be cancelled. */
#pragma once

#include "base/task.h"

#include <pthread.h>

typedef struct Job {
    const char *channel; /* or NULL */
    strata_cancel *cancel;
    struct Job *next;
} Job;

typedef struct {
    pthread_mutex_t lock;
    Job *first;
    bool closed;
} Jobs;

#define JOBS_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}

/* Cancels the jobs of the same `channel`, which may be NULL and must outlast the job. */
bool job_begin(Jobs *jobs, Job *job, const char *channel, Error *error);
void job_end(Jobs *jobs, Job *job);

/* Cancels every job, and lets no other begin. */
void jobs_close(Jobs *jobs);
