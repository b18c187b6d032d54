#include "server/watched_profile.h"

#include "base/system/clock.h"

#include <stdlib.h>

/* perf writes for as long as it records, so a file is read only when it has been still for this
 * long. If perf had merely paused, its last write makes another generation. */
#define STILL_MS 500

/* Fails only if the failure is not the file's. */
static bool read_snapshot(WatchedProfile *watched, const Task *task, Error *error) {
    ProfileSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) return FAIL_NO_MEMORY(error);
    snapshot->profile =
        strata_profile_create(watched->path, watched->options, task, &snapshot->failure);
    strata_status status = snapshot->failure.status;
    if (status == STRATA_CANCELLED || status == STRATA_NO_MEMORY) {
        error_move(error, &snapshot->failure);
        free(snapshot);
        return false;
    }
    atomic_init(&snapshot->holders, 1);
    profile_snapshot_release(watched->current);
    watched->current = snapshot;
    return true;
}

bool watched_profile_open(WatchedProfile *watched, const char *path,
                          const strata_profile_options *options, const Task *task, Error *error) {
    watched->path = path;
    watched->options = options;
    file_identify(path, &watched->known);
    if (!read_snapshot(watched, task, error)) return false;
    if (!watched->current->profile) error_move(error, &watched->current->failure);
    return watched->current->profile != NULL;
}

void watched_profile_deinit(WatchedProfile *watched) {
    profile_snapshot_release(watched->current);
    pthread_mutex_destroy(&watched->lock);
    pthread_mutex_destroy(&watched->reading);
}

static void notice_identity(WatchedProfile *watched, FileIdentity identity) {
    uint64_t now = clock_now_ms();
    if (!file_identity_equal(identity, watched->seen)) watched->seen_since_ms = now;
    watched->seen = identity;
    if (file_identity_equal(identity, watched->known) || now - watched->seen_since_ms < STILL_MS)
        return;
    watched->known = identity;
    watched->generation++;
}

uint64_t watched_profile_generation(WatchedProfile *watched) {
    FileIdentity identity;
    pthread_mutex_lock(&watched->lock);
    /* A pipe can't be read twice, and a file that is gone leaves the last recording. */
    if (watched->path && file_is_regular(watched->path) && file_identify(watched->path, &identity))
        notice_identity(watched, identity);
    uint64_t generation = watched->generation;
    pthread_mutex_unlock(&watched->lock);
    return generation;
}

ProfileSnapshot *watched_profile_acquire(WatchedProfile *watched, const Task *task, Error *error) {
    pthread_mutex_lock(&watched->reading);
    uint64_t generation = watched_profile_generation(watched);
    ProfileSnapshot *snapshot = NULL;
    if (generation == watched->current_generation || read_snapshot(watched, task, error)) {
        watched->current_generation = generation;
        snapshot = watched->current;
        snapshot->holders++;
    }
    pthread_mutex_unlock(&watched->reading);
    return snapshot;
}

void profile_snapshot_release(ProfileSnapshot *snapshot) {
    if (!snapshot || --snapshot->holders) return;
    strata_profile_destroy(snapshot->profile);
    strata_error_clear(&snapshot->failure);
    free(snapshot);
}
