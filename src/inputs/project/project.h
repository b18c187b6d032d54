/* Source code as an input: one file, or all that a compile database lists. */
#pragma once

#include "cache/cache.h"
#include "inputs/project/build/dependencies.h"
#include "inputs/project/unit.h"

#include <stdatomic.h>

/* Only `running` changes once it is open. What compilers made lives in the cache, and each request
 * checks it against the files anew. */
typedef struct {
    const char *name;
    Units units;
    Cache cache;
    Watch *watch;
    unsigned timeout_seconds;
    pthread_mutex_t lock;
    Map running; /* 1 for the key of each artifact that is being made */
    Arena arena;
} Project;

/* One call of `list` or `view`, shared by its threads. */
typedef struct {
    Project *project;
    const ViewOptions *options;
    const Task *task;
    Fingerprints fingerprints;
    atomic_size_t units_done, units_wanted;
} Request;

static inline void request_progress(const Request *request, const Unit *unit) {
    task_progress(request->task, unit->name, request->units_done, request->units_wanted);
}

extern const InputKind project_input, source_input;
