#include "inputs/watch.h"

#include "base/text/path.h"

void watch_init(Watch *watch) {
    *watch = (Watch){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void watch_deinit(Watch *watch) {
    pthread_mutex_destroy(&watch->lock);
    array_deinit(&watch->files);
    array_deinit(&watch->ignored);
    str_map_deinit(&watch->known);
    arena_deinit(&watch->arena);
}

static FileIdentity identity_now(const char *path) {
    FileIdentity identity;
    return file_identify(path, &identity) ? identity : (FileIdentity){0};
}

void watch_ignore_folder(Watch *watch, const char *folder) {
    pthread_mutex_lock(&watch->lock);
    const char *copy = arena_text(&watch->arena, str_of(folder));
    watch->arena.failed |= !copy || !array_push(&watch->ignored, copy);
    pthread_mutex_unlock(&watch->lock);
}

static bool is_ignored(const Watch *watch, const char *path) {
    for (size_t i = 0; i < watch->ignored.count; i++)
        if (path_from_folder(str_of(path), str_of(watch->ignored.items[i])).data != path)
            return true;
    return false;
}

/* `identity` is NULL for the file as it is now. */
static void add(Watch *watch, const char *path, const FileIdentity *identity) {
    pthread_mutex_lock(&watch->lock);
    if (!str_map_find(&watch->known, str_of(path)) && !is_ignored(watch, path)) {
        Str copy = arena_str(&watch->arena, str_of(path));
        WatchedFile file = {copy.data, identity ? *identity : identity_now(path)};
        watch->arena.failed |= !copy.data || !str_map_insert(&watch->known, copy, NULL) ||
                               !array_push(&watch->files, file);
    }
    pthread_mutex_unlock(&watch->lock);
}

void watch_file(Watch *watch, const char *path) {
    add(watch, path, NULL);
}

void watch_add_all(Watch *watch, const Watch *other) {
    for (size_t i = 0; i < other->files.count; i++)
        add(watch, other->files.items[i].path, &other->files.items[i].identity);
    pthread_mutex_lock(&watch->lock);
    watch->arena.failed |= other->arena.failed;
    pthread_mutex_unlock(&watch->lock);
}

const char *watch_path(Watch *watch, size_t index) {
    pthread_mutex_lock(&watch->lock);
    const char *path = index < watch->files.count ? watch->files.items[index].path : NULL;
    pthread_mutex_unlock(&watch->lock);
    return path;
}

bool watch_changed(Watch *watch) {
    pthread_mutex_lock(&watch->lock);
    bool changed = watch->arena.failed;
    for (size_t i = 0; i < watch->files.count && !changed; i++) {
        FileIdentity now = identity_now(watch->files.items[i].path);
        changed = !file_identity_equal(now, watch->files.items[i].identity);
    }
    pthread_mutex_unlock(&watch->lock);
    return changed;
}
