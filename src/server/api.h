/* The handlers of the API's routes, and what they work with. */
#pragma once

#include "base/json.h"
#include "server/choices.h"
#include "server/exchange.h"
#include "server/shelf.h"
#include "server/workspace.h"

/* What all requests share. */
typedef struct {
    Workspace workspace;
    Workspace baseline; /* another build to compare with; its path is NULL if there is none */
    Choices choices;
    Shelf shelf;
} Site;

typedef struct {
    Site *site;
    Exchange *exchange;
    strata_cancel *cancel;
    /* For a route that says it needs the input: */
    const Workspace *workspace;
    const Edition *edition;
    strata_view_options options;
} Call;

/* Either replies, or fails having sent nothing. */
typedef bool Handler(const Call *call, Error *error);

Handler api_input, api_generation, api_functions, api_listing, api_listing_text, api_listing_spans,
    api_diff, api_source, api_trace, api_profile;
