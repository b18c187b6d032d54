#include "server/jobs.h"

bool job_begin(ApiJobs *jobs, ApiJob *job, const char *channel, Error *error) {
    *job = (ApiJob){.channel = channel, .cancel = strata_cancel_create()};
    if (!job->cancel) return FAIL_NO_MEMORY(error);
    pthread_mutex_lock(&jobs->lock);
    for (ApiJob *other = jobs->first; other && channel; other = other->next)
        if (str_is(str_of(other->channel), channel)) strata_cancel_request(other->cancel);
    bool begun = !jobs->closed;
    if (begun) {
        job->next = jobs->first;
        jobs->first = job;
    }
    pthread_mutex_unlock(&jobs->lock);
    if (!begun) strata_cancel_destroy(job->cancel);
    return begun || FAIL(error, STRATA_CANCELLED, "the server is stopping");
}

void job_end(ApiJobs *jobs, ApiJob *job) {
    pthread_mutex_lock(&jobs->lock);
    ApiJob **link = &jobs->first;
    while (*link != job) link = &(*link)->next;
    *link = job->next;
    pthread_mutex_unlock(&jobs->lock);
    strata_cancel_destroy(job->cancel);
}

void jobs_close(ApiJobs *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->closed = true;
    for (ApiJob *job = jobs->first; job; job = job->next) strata_cancel_request(job->cancel);
    pthread_mutex_unlock(&jobs->lock);
}
