/* What several routes need of a request. */
#include "server/api/api.h"

WatchedInput *api_require_baseline(const ApiRequest *request, Error *error) {
    if (request->state->baseline.path) return &request->state->baseline;
    error_set(error, STRATA_BAD_INPUT, "`strata open` was given no --baseline or --rev");
    return NULL;
}

ServedListing *api_find_listing(const ApiRequest *request, const char *parameter, Error *error) {
    uint64_t id;
    if (!exchange_number(request->exchange, parameter, &id, error)) return NULL;
    ServedListing *served = listing_cache_find(&request->state->listings, id);
    if (!served) served = listing_cache_find(&request->state->pinned, id);
    if (!served) error_set(error, STRATA_NOT_FOUND, "that listing is not kept; ask for it again");
    return served;
}

static void keep_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    const ApiRequest *request = context;
    job_set_progress(&request->state->jobs, request->job, activity, done, total);
}

Task api_task(const ApiRequest *request) {
    return (Task){sizeof(Task), request->cancel, keep_progress, .context = (void *)request};
}

bool api_gather(void *buffer, const char *data, size_t size, Error *error) {
    buffer_bytes(buffer, data, size);
    return !((Buffer *)buffer)->failed || FAIL_NO_MEMORY(error);
}

bool api_reply_gathered(const ApiRequest *request, bool is_written, Buffer *out, Error *error) {
    if (!is_written) buffer_deinit(out);
    return is_written && exchange_reply_json(request->exchange, out, error);
}
