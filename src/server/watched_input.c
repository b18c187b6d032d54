#include "server/watched_input.h"

#include "base/system/file.h"

#include <stdlib.h>
#include <strata/compare.h>

typedef struct FormerFile {
    const char *path;
    FileIdentity identity; /* zero if it was missing */
    struct FormerFile *next;
} FormerFile;

/* Notes how a file is now, and returns whether it has changed. */
static bool refresh_identity(FormerFile *file) {
    FileIdentity before = file->identity;
    if (!file_identify(file->path, &file->identity)) file->identity = (FileIdentity){0};
    return !file_identity_equal(before, file->identity);
}

static bool former_files_changed(WatchedInput *watched) {
    bool changed = false;
    for (FormerFile *file = watched->former_files; file; file = file->next)
        changed |= refresh_identity(file);
    return changed;
}

/* If memory runs out, the file is watched only while the current snapshot names it. */
static void remember_file(WatchedInput *watched, Str path) {
    if (str_map_find(&watched->former_paths, path)) return;
    FormerFile *file = arena_new(&watched->arena, FormerFile, 1);
    Str copy = arena_str(&watched->arena, path);
    if (!file || !copy.data || !str_map_insert(&watched->former_paths, copy, NULL)) return;
    *file = (FormerFile){.path = copy.data, .next = watched->former_files};
    watched->former_files = file;
    refresh_identity(file);
}

static void retire_snapshot(WatchedInput *watched) {
    const char *path;
    /* A revision's files are copies, which go with it. */
    for (size_t i = 0; !watched->revision && (path = strata_input_file(watched->current->input, i));
         i++)
        remember_file(watched, str_of(path));
    snapshot_release(watched->current);
    watched->current = NULL;
}

static strata_input *open_input(const WatchedInput *watched, const Task *task, Error *error) {
    const char *revision = watched->commit ? watched->commit : watched->revision;
    return revision ? strata_input_create_revision(watched->path, revision, watched->options, task,
                                                   error)
                    : strata_input_create(watched->path, watched->options, task, error);
}

static bool open_snapshot(WatchedInput *watched, const Task *task, Error *error) {
    InputSnapshot *snapshot = malloc(sizeof *snapshot);
    if (!snapshot) return FAIL_NO_MEMORY(error);
    snapshot->input = open_input(watched, task, error);
    if (!snapshot->input) {
        free(snapshot);
        return false;
    }
    snapshot->generation = ++watched->generation;
    atomic_init(&snapshot->holders, 1);
    watched->current = snapshot;
    return true;
}

bool watched_input_init(WatchedInput *watched, const char *path, const char *revision,
                        const strata_input_options *options, const Task *task, Error *error) {
    *watched =
        (WatchedInput){path, revision, .options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!open_snapshot(watched, task, error)) return false;
    const char *commit = strata_input_commit(watched->current->input);
    if (commit) watched->commit = arena_text(&watched->arena, str_of(commit));
    return !watched->arena.failed || FAIL_NO_MEMORY(error);
}

void watched_input_deinit(WatchedInput *watched) {
    snapshot_release(watched->current);
    pthread_mutex_destroy(&watched->lock);
    str_map_deinit(&watched->former_paths);
    arena_deinit(&watched->arena);
}

InputSnapshot *watched_input_acquire(WatchedInput *watched, Error *error) {
    pthread_mutex_lock(&watched->lock);
    bool changed = former_files_changed(watched);
    if (watched->current && (changed || strata_input_changed(watched->current->input)))
        retire_snapshot(watched);
    if (watched->current || open_snapshot(watched, NULL, error)) watched->current->holders++;
    InputSnapshot *snapshot = watched->current;
    pthread_mutex_unlock(&watched->lock);
    return snapshot;
}

void snapshot_release(InputSnapshot *snapshot) {
    if (!snapshot || --snapshot->holders) return;
    strata_input_destroy(snapshot->input);
    free(snapshot);
}

uint64_t watched_input_generation(WatchedInput *watched) {
    snapshot_release(watched_input_acquire(watched, NULL));
    return watched->generation;
}

static bool input_names_file(strata_input *input, const char *path) {
    const char *known;
    for (size_t i = 0; (known = strata_input_file(input, i)); i++)
        if (strcmp(known, path) == 0) return true;
    return false;
}

bool watched_input_names_file(WatchedInput *watched, const char *path) {
    pthread_mutex_lock(&watched->lock);
    bool named = str_map_find(&watched->former_paths, str_of(path)) ||
                 (watched->current && input_names_file(watched->current->input, path));
    pthread_mutex_unlock(&watched->lock);
    return named;
}
