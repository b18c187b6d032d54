/* The experiments that /api/why has run. A request names one by its number, so that its flags and
 * pragmas reach the compiler without passing through the page. Safe on any thread. */
#pragma once

#include "base/array.h"
#include "server/exchange.h"

#include <pthread.h>
#include <strata/why.h>

typedef struct {
    const char *change;
    const strata_view_options *options;
    uint64_t generation; /* of the input that it was run on */
} KeptExperiment;

typedef struct {
    pthread_mutex_t lock;
    ARRAY(KeptExperiment) all; /* a few hundred bytes each, which last as long as the server */
    Arena arena;
} KeptExperiments;

#define EXPERIMENTS_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}
void experiments_deinit(KeptExperiments *kept);

/* Keeps those of all its loops, and numbers them in order from `first`. */
bool experiments_keep(KeptExperiments *kept, const strata_why *why, uint64_t generation,
                      size_t *first, Error *error);
/* The one that the parameter `experiment` names. */
bool experiments_find(KeptExperiments *kept, HttpExchange *exchange, KeptExperiment *found,
                      Error *error);
/* If a request names one, builds as it did. */
bool experiments_apply(KeptExperiments *kept, HttpExchange *exchange, uint64_t generation,
                       strata_view_options *options, Error *error);
