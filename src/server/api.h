/* The handlers of the API's routes, and what they work with. */
#pragma once

#include "base/json.h"
#include "server/choices.h"
#include "server/exchange.h"
#include "server/listing_cache.h"
#include "server/watched_input.h"

/* What all requests share. */
typedef struct {
    WatchedInput input;
    WatchedInput baseline; /* another build to compare with; its path is NULL if there is none */
    OptionChoices choices;
    ListingCache listings;
} ServerState;

typedef struct {
    ServerState *state;
    HttpExchange *exchange;
    strata_cancel *cancel;
    /* For a route whose `needs_input` is set: */
    const WatchedInput *watched;
    const InputSnapshot *snapshot;
    strata_view_options options;
} ApiRequest;

/* Either replies, or fails having sent nothing. */
typedef bool ApiHandler(const ApiRequest *request, Error *error);

ApiHandler api_input, api_generation, api_functions, api_listing, api_listing_text,
    api_listing_spans, api_diff, api_source, api_trace, api_profile;
