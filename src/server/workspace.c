#include "server/workspace.h"

#include "base/file.h"

#include <stdlib.h>

typedef struct FormerFile {
    const char *path;
    FileIdentity identity; /* zero if it was missing */
    struct FormerFile *next;
} FormerFile;

/* Notes how a file is now, and returns whether that is news. */
static bool look_again(FormerFile *file) {
    FileIdentity before = file->identity;
    if (!file_identify(file->path, &file->identity)) file->identity = (FileIdentity){0};
    return !file_identity_equal(before, file->identity);
}

static bool former_files_changed(Workspace *workspace) {
    bool changed = false;
    for (FormerFile *file = workspace->former_files; file; file = file->next)
        changed |= look_again(file);
    return changed;
}

/* A file that there is no memory for is only watched less closely. */
static void remember_file(Workspace *workspace, Str path) {
    if (str_map_find(&workspace->former_paths, path)) return;
    FormerFile *file = arena_new(&workspace->arena, FormerFile, 1);
    Str copy = arena_str(&workspace->arena, path);
    if (!file || !copy.data || !str_map_insert(&workspace->former_paths, copy, NULL)) return;
    *file = (FormerFile){.path = copy.data, .next = workspace->former_files};
    workspace->former_files = file;
    look_again(file);
}

static void retire_edition(Workspace *workspace) {
    const char *path;
    for (size_t i = 0; (path = strata_input_file(workspace->current->input, i)); i++)
        remember_file(workspace, str_of(path));
    edition_release(workspace->current);
    workspace->current = NULL;
}

static bool open_edition(Workspace *workspace, const Task *task, Error *error) {
    Edition *edition = malloc(sizeof *edition);
    if (!edition) return FAIL_NO_MEMORY(error);
    edition->input = strata_input_create(workspace->path, workspace->options, task, error);
    if (!edition->input) {
        free(edition);
        return false;
    }
    edition->generation = ++workspace->generation;
    atomic_init(&edition->holders, 1);
    workspace->current = edition;
    return true;
}

bool workspace_init(Workspace *workspace, const char *path, const strata_input_options *options,
                    const Task *task, Error *error) {
    *workspace = (Workspace){.path = path, .options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    return open_edition(workspace, task, error);
}

void workspace_deinit(Workspace *workspace) {
    edition_release(workspace->current);
    pthread_mutex_destroy(&workspace->lock);
    str_map_deinit(&workspace->former_paths);
    arena_deinit(&workspace->arena);
}

Edition *workspace_acquire(Workspace *workspace, Error *error) {
    pthread_mutex_lock(&workspace->lock);
    bool changed = former_files_changed(workspace);
    if (workspace->current && (changed || strata_input_changed(workspace->current->input)))
        retire_edition(workspace);
    if (workspace->current || open_edition(workspace, NULL, error)) workspace->current->holders++;
    Edition *edition = workspace->current;
    pthread_mutex_unlock(&workspace->lock);
    return edition;
}

void edition_release(Edition *edition) {
    if (!edition || --edition->holders) return;
    strata_input_destroy(edition->input);
    free(edition);
}

uint64_t workspace_generation(Workspace *workspace) {
    edition_release(workspace_acquire(workspace, NULL));
    return workspace->generation;
}

static bool input_names_file(strata_input *input, const char *path) {
    const char *known;
    for (size_t i = 0; (known = strata_input_file(input, i)); i++)
        if (strcmp(known, path) == 0) return true;
    return false;
}

bool workspace_names_file(Workspace *workspace, const char *path) {
    pthread_mutex_lock(&workspace->lock);
    bool named = str_map_find(&workspace->former_paths, str_of(path)) ||
                 (workspace->current && input_names_file(workspace->current->input, path));
    pthread_mutex_unlock(&workspace->lock);
    return named;
}
