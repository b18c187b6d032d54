/* What the builds of one input share, and what those of one request do. */
#pragma once

#include "cache/cache.h"
#include "inputs/toolchains/build/dependencies.h"
#include "inputs/toolchains/command/unit.h"

#include <stdatomic.h>

struct Build;

/* Shared by all the builds of an input, and lasts as long as the input; only `running` changes.
 * What compilers made lives in the cache, and each request checks it against the files anew. */
typedef struct {
    Cache cache;
    Watch *watch;
    unsigned timeout_seconds; /* for each run of a program */
    pthread_mutex_t lock;
    Map running; /* 1 for the key of each artifact that is being made */
} BuildSession;

/* One call of `list` or `view`, shared by its threads. */
typedef struct {
    BuildSession *session;
    const ViewOptions *options;
    const Task *task;
    bool wants_all_types; /* have compilers describe each in full, even if no code uses it */
    /* Optional. It is given each new build, and may put the project's own object in it. */
    bool (*prepare)(struct Build *build, Error *error);
    struct ObjectFinder *objects; /* what `prepare` works with */
    Fingerprints fingerprints;
    /* The compiler that was last found on $PATH, since most units name the same one. The session's
     * lock guards it. */
    char found_name[64];
    Digest found_identity;
    atomic_size_t units_done, units_wanted;
} BuildRequest;

static inline void request_progress(const BuildRequest *request, const TranslationUnit *unit) {
    task_progress(request->task, unit->name, request->units_done, request->units_wanted);
}
