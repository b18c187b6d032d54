/* Does one job for many units, on every core, with progress. A unit that fails is reported as a
 * warning, and the rest go on. */
#pragma once

#include "inputs/project/project.h"
#include "inputs/toolchains/toolchain.h"

/* Numbers in the project's list of units. */
typedef ARRAY(size_t) UnitNumbers;

/* May run on any thread. To keep the build, take it and leave NULL. */
typedef bool UnitPoolJob(void *context, size_t unit, Build **build, Error *error);

typedef struct {
    const Project *project;
    BuildRequest *request;
    UnitPoolJob *job;
    void *context;
    const FunctionSink *failures; /* optional: is given an entry for each unit that fails */
    /* Under --built, a stale object stops the pool. A unit that was never built is still passed
     * over, since it is in nothing that ships. */
    bool needs_all;

    /* Totals over every run. */
    pthread_mutex_t lock;
    size_t failed;
    atomic_bool is_stopped;
    /* The failure that stopped the pool. If none did and there is no `failures` sink, it is the
     * first unit's: that may yet become the caller's error, so it is not warned of until the end.
     */
    Error failure;
} UnitPool;

void unit_pool_init(UnitPool *pool, const Project *project, BuildRequest *request, UnitPoolJob *job,
                    void *context);
void unit_pool_deinit(UnitPool *pool);

/* `units` may be NULL, for the first `count`. Fails only for a cause that is not one unit's own, or
 * if the project has no other unit. */
bool unit_pool_run(UnitPool *pool, const size_t *units, size_t count, Error *error);
bool unit_pool_all_failed(const UnitPool *pool);
/* Fails with the first failure, for when nothing was found and that may be why. */
bool unit_pool_blame_failure(UnitPool *pool, Error *error);
