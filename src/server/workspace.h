/* An input that is kept up to date: when one of its files changes, it is opened anew. Requests
 * that began before then finish on the old one. Safe on any thread. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/task.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/inspect.h>

/* The input as it was for some time. */
typedef struct {
    strata_input *input;
    uint64_t generation; /* from 1 */
    atomic_uint holders;
} Edition;

typedef struct {
    const char *path;
    const strata_input_options *options;
    pthread_mutex_t lock;
    Edition *current; /* NULL while the input can't be opened */
    _Atomic uint64_t generation;
    /* The files of earlier editions. An edition whose compile fails never learns of its headers,
     * and it is one of those that the user will mend. */
    struct FormerFile *former_files;
    StrMap former_paths;
    Arena arena;
} Workspace;

/* `path` and `options` must outlast the workspace. Deinit it either way. */
bool workspace_init(Workspace *workspace, const char *path, const strata_input_options *options,
                    const Task *task, Error *error);
void workspace_deinit(Workspace *workspace);

/* The input as its files are now. Release the result. */
Edition *workspace_acquire(Workspace *workspace, Error *error);
void edition_release(Edition *edition);
/* That of the input as it is now, or of the last that could be opened. */
uint64_t workspace_generation(Workspace *workspace);

static inline bool edition_is_binary(const Edition *edition) {
    return strcmp(strata_input_kind(edition->input), "binary") == 0;
}

/* Whether the input depends on this file or has named it, in any edition. */
bool workspace_names_file(Workspace *workspace, const char *path);
