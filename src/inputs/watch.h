/* The files that an input's answers depend on, as they were when first used. Safe on any thread. */
#pragma once

#include "base/map.h"
#include "base/system/file.h"
#include "inputs/input.h"

#include <pthread.h>

typedef struct {
    const char *path;
    FileIdentity identity; /* zero if it was missing */
} WatchedFile;

struct Watch {
    pthread_mutex_t lock;
    ARRAY(WatchedFile) files;
    ARRAY(const char *) ignored; /* folders */
    StrMap known;
    Arena arena;
};

void watch_init(Watch *watch);
void watch_deinit(Watch *watch);

/* From now on, passes over the files in a folder that our own work changes. */
void watch_ignore_folder(Watch *watch, const char *folder);
/* Takes over what `other` knows of the files that are new to `watch`. No other thread may be using
 * `other`. */
void watch_add_all(Watch *watch, const Watch *other);

/* NULL past the last. */
const char *watch_path(Watch *watch, size_t index);
/* Also true once memory has run out, since a change could then go unseen. */
bool watch_changed(Watch *watch);
