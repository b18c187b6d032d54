/* The handlers of the API's routes, and what they work with. */
#pragma once

#include "base/text/json.h"
#include "server/choices.h"
#include "server/exchange.h"
#include "server/experiments.h"
#include "server/jobs.h"
#include "server/listing/cache.h"
#include "server/watched_input.h"
#include "server/watched_profile.h"

/* What all requests share. */
typedef struct {
    WatchedInput input;
    WatchedInput baseline; /* another build to compare with; its path is NULL if there is none */
    WatchedProfile profile;
    OptionChoices choices;
    ListingCache listings;
    ListingCache pinned; /* apart, so that no amount of browsing pushes one out */
    KeptExperiments experiments;
    ApiJobs jobs;
} ServerState;

typedef struct {
    ServerState *state;
    HttpExchange *exchange;
    ApiJob *job;
    strata_cancel *cancel; /* the job's */
    /* For a route whose `needs_input` is set: */
    const WatchedInput *watched;
    const InputSnapshot *snapshot;
    strata_view_options options;
    const ProfileSnapshot *profile; /* NULL if there is none, and for the baseline */
} ApiRequest;

/* Fails if there is none. */
WatchedInput *api_require_baseline(const ApiRequest *request, Error *error);

/* The listing whose id is in a parameter. Release it. */
ServedListing *api_find_listing(const ApiRequest *request, const char *parameter, Error *error);
/* One that the request's channel can cancel, and whose progress /api/progress gives. */
Task api_task(const ApiRequest *request);
/* A writer that appends to a Buffer. */
strata_writer api_gather;
/* Sends `out` as JSON if it was written whole, and frees it either way. */
bool api_reply_gathered(const ApiRequest *request, bool is_written, Buffer *out, Error *error);

/* Either replies, or fails having sent nothing. */
typedef bool ApiHandler(const ApiRequest *request, Error *error);

ApiHandler api_input, api_generation, api_functions, api_listing, api_listing_text,
    api_listing_spans, api_listing_pin, api_progress, api_diff, api_changes, api_source, api_trace,
    api_profile, api_listing_graph, api_listing_variable, api_layout, api_size, api_why,
    api_experiment;
