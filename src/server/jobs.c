#include "server/jobs.h"

#include "base/text/json.h"
#include "server/advice.h"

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
    buffer_deinit(&job->activity);
}

void job_set_progress(ApiJobs *jobs, ApiJob *job, const char *activity, uint64_t done,
                      uint64_t total) {
    pthread_mutex_lock(&jobs->lock);
    job->activity.size = 0;
    advice_append(&job->activity, str_of(activity));
    job->done = done;
    job->total = total;
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_write_progress(ApiJobs *jobs, const char *channel, Buffer *out) {
    pthread_mutex_lock(&jobs->lock);
    const ApiJob *job = channel ? jobs->first : NULL;
    while (job && !str_is(str_of(job->channel), channel)) job = job->next;
    if (job && job->activity.size) {
        json_put_str(out, "activity", buffer_view(&job->activity));
        json_put_number(out, "done", job->done);
        json_put_number(out, "total", job->total);
    }
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_close(ApiJobs *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->closed = true;
    for (ApiJob *job = jobs->first; job; job = job->next) strata_cancel_request(job->cancel);
    pthread_mutex_unlock(&jobs->lock);
}
