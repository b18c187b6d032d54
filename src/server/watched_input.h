/* An input that is kept up to date: when one of its files changes, it is opened anew. Requests
 * that began before then finish on the old one. Safe on any thread. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/task.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/inspect.h>

/* The input as it was opened once, which lasts while any request holds it. */
typedef struct {
    strata_input *input;
    uint64_t generation; /* from 1 */
    atomic_uint holders;
} InputSnapshot;

typedef struct {
    const char *path;
    /* NULL for the files as they are. Else the commit as it was named, and its hash, by which it
     * stays the same when a branch moves on. */
    const char *revision, *commit;
    const strata_input_options *options;
    pthread_mutex_t lock;
    InputSnapshot *current; /* NULL while the input can't be opened */
    _Atomic uint64_t generation;
    /* The files of earlier snapshots, which are still watched. A snapshot whose compile fails never
     * learns of its headers, yet the user's fix may be in one of them. */
    struct FormerFile *former_files;
    StrMap former_paths;
    Arena arena;
} WatchedInput;

/* The arguments must outlast it. Deinit it either way. */
bool watched_input_init(WatchedInput *watched, const char *path, const char *revision,
                        const strata_input_options *options, const Task *task, Error *error);
void watched_input_deinit(WatchedInput *watched);

/* The input as its files are now. Release the result. */
InputSnapshot *watched_input_acquire(WatchedInput *watched, Error *error);
void snapshot_release(InputSnapshot *snapshot);
/* The generation of the input as it is now, or of the last snapshot that could be opened. */
uint64_t watched_input_generation(WatchedInput *watched);

static inline bool snapshot_is_binary(const InputSnapshot *snapshot) {
    return strcmp(strata_input_kind(snapshot->input), "binary") == 0;
}

/* Whether the input depends on this file or has named it, in any snapshot. */
bool watched_input_names_file(WatchedInput *watched, const char *path);
