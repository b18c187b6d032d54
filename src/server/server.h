/* The page and the HTTP API behind `strata open`. docs/browser.md describes both. */
#pragma once

#include "base/task.h"

#include <strata/inspect.h>
#include <strata/profile.h>

typedef struct Server Server;

/* All that this points to must outlast the server. */
typedef struct {
    const char *input;
    const char *baseline; /* another build to compare it with, or NULL */
    const char *revision; /* or else a commit to compare it with, or NULL */
    const char *profile;  /* or NULL */
    const strata_input_options *input_options;
    const strata_profile_options *profile_options;
    const strata_view_options *defaults; /* for what a request leaves unsaid */
    uint16_t port;                       /* 0 for any that is free */
} ServerOptions;

/* Opens the input, and serves it on the loopback interface from other threads. */
Server *server_start(const ServerOptions *options, const Task *task, Error *error);
/* Cancels the requests under way, waits until their compilers and temporary files are gone, and
 * frees the server. */
void server_stop(Server *server);

/* The page's address, with the token. */
const char *server_url(const Server *server);
