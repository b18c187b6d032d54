#include "inputs/revision/old_tree.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/toolchains/build/dependencies.h"

#include <limits.h>
#include <sys/stat.h>

#define SHORT_COMMIT_SIZE 12

static bool find_repository(OldTree *tree, const char *const *folders, Error *error) {
    Error first = {0};
    bool found = repository_find(&tree->repository, *folders, &first);
    while (!found && first.status == STRATA_NOT_FOUND && *++folders)
        found = repository_find(&tree->repository, *folders, NULL);
    /* To a caller, STRATA_NOT_FOUND says that the input is sound. */
    if (first.status == STRATA_NOT_FOUND) first.status = STRATA_BAD_INPUT;
    error_move(found ? NULL : error, &first);
    return found;
}

bool old_tree_read(OldTree *tree, const char *path, Buffer *text) {
    const char *mirrored = mirror_path(&tree->mirror, &tree->arena, str_of(path));
    return mirrored && read_source(mirrored, text);
}

/* Git lists a file whose times have changed, though its content has not. */
static FileChange judge_restored(OldTree *tree, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return FILE_DELETED;
    if (S_ISLNK(status.st_mode)) {
        tree->has_changed_folder |= file_is_folder(path);
        return FILE_EDITED;
    }
    Buffer old = {0}, new = {0};
    bool is_same = old_tree_read(tree, path, &old) && read_source(path, &new) &&
                   str_equal(buffer_view(&old), buffer_view(&new));
    tree->arena.failed |= old.failed || new.failed;
    buffer_deinit(&old);
    buffer_deinit(&new);
    return is_same ? FILE_UNCHANGED : FILE_EDITED;
}

static void add_change(OldTree *tree, const char *path, FileChange change) {
    if (change == FILE_UNCHANGED) return;
    words_add(&tree->changed, path);
    MapValue *slot = str_map_insert(&tree->changes, str_of(path), NULL);
    if (slot) slot->number = change;
    tree->arena.failed |=
        !slot || tree->changed.failed ||
        (change == FILE_ADDED && !str_map_insert(&tree->mirror.hidden, str_of(path), NULL));
}

static bool fill_mirror(OldTree *tree, Error *error) {
    TreeChanges changes = {0};
    bool filled = repository_restore(&tree->repository, tree->mirror.root, &changes, error);
    for (const char *const *path = words_of(&changes.restored); filled && *path; path++)
        add_change(tree, *path, judge_restored(tree, *path));
    for (const char *const *path = words_of(&changes.added); filled && *path; path++) {
        add_change(tree, *path, FILE_ADDED);
        /* Only in an open folder can a file be hidden. */
        words_add(&changes.folders, arena_text(&tree->arena, path_folder(str_of(*path))));
    }
    for (const char *const *folder = words_of(&changes.folders);
         filled && tree->changed.list.count && *folder; folder++)
        filled = task_continue(tree->repository.task, error) &&
                 mirror_open(&tree->mirror, str_of(*folder), error);
    tree->arena.failed |= changes.folders.failed;
    tree->untracked = changes.untracked;
    changes.untracked = (Words){0};
    tree_changes_deinit(&changes);
    return filled && (!tree->arena.failed || FAIL_NO_MEMORY(error));
}

bool old_tree_init(OldTree *tree, const char *const *folders, const char *revision,
                   const Task *task, Error *error) {
    *tree = (OldTree){.repository = {.arena = &tree->arena, .task = task}, .mirror = {.lock = -1}};
    if (!find_repository(tree, folders, error) ||
        !repository_resolve(&tree->repository, revision, error))
        return false;
    tree->short_commit =
        arena_text(&tree->arena, str_take(str_of(tree->repository.commit), SHORT_COMMIT_SIZE));
    bool made = (tree->short_commit || FAIL_NO_MEMORY(error)) &&
                mirror_init(&tree->mirror, str_of(tree->short_commit), error) &&
                fill_mirror(tree, error);
    tree->repository.task = NULL;
    return made;
}

void old_tree_deinit(OldTree *tree) {
    mirror_deinit(&tree->mirror);
    words_deinit(&tree->changed);
    words_deinit(&tree->untracked);
    str_map_deinit(&tree->changes);
    str_map_deinit(&tree->real_folders);
    arena_deinit(&tree->arena);
}

/* Of a folder that does not exist, the part that does is resolved. */
static const char *real_folder(OldTree *tree, Str folder) {
    const MapValue *known = str_map_find(&tree->real_folders, folder);
    if (known) return known->text;
    char real[PATH_MAX], *key = arena_text(&tree->arena, folder);
    if (!key) return NULL;
    char *path;
    if (realpath(key, real)) path = arena_text(&tree->arena, str_of(real));
    else if (folder.size <= 1 || folder.size >= PATH_MAX) path = arena_text(&tree->arena, folder);
    else
        path = path_join(&tree->arena, str_of(real_folder(tree, path_folder(folder))),
                         path_name(folder));
    MapValue *slot = path ? str_map_insert(&tree->real_folders, str_of(key), NULL) : NULL;
    tree->arena.failed |= !slot;
    if (!slot) return NULL;
    path_normalize(path);
    return slot->text = path;
}

const char *old_tree_real_path(OldTree *tree, Str folder, Str name) {
    Buffer whole = {0};
    if (!path_is_absolute(name)) buffer_printf(&whole, "%.*s/", STR_ARG(folder));
    buffer_str(&whole, name);
    Str given = buffer_view(&whole);
    const char *real = whole.failed ? NULL : real_folder(tree, path_folder(given));
    const char *path = real ? path_join(&tree->arena, str_of(real), path_name(given)) : NULL;
    tree->arena.failed |= !path;
    buffer_deinit(&whole);
    return path ? path : "";
}

FileChange old_tree_change(const OldTree *tree, const char *path) {
    const MapValue *change = str_map_find(&tree->changes, str_of(path));
    return change ? (FileChange)change->number : FILE_UNCHANGED;
}

bool old_tree_holds(const OldTree *tree, const char *path) {
    return path_from_folder(str_of(path), str_of(tree->repository.root)).data != path;
}
