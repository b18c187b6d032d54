/* A profile that is read again when its file is recorded anew. Requests that began before then
 * finish on the old one. Safe on any thread. */
#pragma once

#include "base/system/file.h"
#include "base/task.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/profile.h>

/* What came of reading the file once, which lasts while any request holds it. */
typedef struct {
    strata_profile *profile; /* NULL if it could not be read */
    Error failure;
    atomic_uint holders;
} ProfileSnapshot;

typedef struct {
    const char *path; /* NULL if there is no profile */
    const strata_profile_options *options;
    pthread_mutex_t lock;     /* of the next four */
    FileIdentity known, seen; /* of the latest recording, and at the last look */
    uint64_t seen_since_ms;
    uint64_t generation;     /* counts the recordings after the first */
    pthread_mutex_t reading; /* of the next two; reading takes long, and polls must not wait */
    ProfileSnapshot *current;
    uint64_t current_generation;
} WatchedProfile;

#define WATCHED_PROFILE_INIT \
    {.lock = PTHREAD_MUTEX_INITIALIZER, .reading = PTHREAD_MUTEX_INITIALIZER}

/* Reads the file for the first time. `path` and `options` must outlast the profile. */
bool watched_profile_open(WatchedProfile *watched, const char *path,
                          const strata_profile_options *options, const Task *task, Error *error);
void watched_profile_deinit(WatchedProfile *watched);

/* Looks at the file. The result goes up once a new recording seems to be complete. */
uint64_t watched_profile_generation(WatchedProfile *watched);
/* The latest recording. Release the result. */
ProfileSnapshot *watched_profile_acquire(WatchedProfile *watched, const Task *task, Error *error);
void profile_snapshot_release(ProfileSnapshot *snapshot);
