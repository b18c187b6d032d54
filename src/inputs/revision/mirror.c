#include "inputs/revision/mirror.h"

#include "base/system/folder.h"
#include "base/text/path.h"
#include "cache/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cache has a numbered folder for each mirror that is in use at one time. */
#define SLOT_FOLDER ".strata-mirrors"
#define SLOT_COUNT 8

/* ---- Where it lies ---- */

/* Removes what is in a slot, which may have been left by a process that was killed. */
static void empty_slot(const char *slot) {
    DIR *stream = opendir(slot);
    char path[PATH_MAX];
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (entry->d_name[0] != '.' &&
            snprintf(path, sizeof path, "%s/%s", slot, entry->d_name) < PATH_MAX)
            folder_remove(path);
    if (stream) closedir(stream);
}

/* Locks a slot, and returns its path. NULL if there is no cache to write in, or none is free. */
static const char *take_slot(Mirror *mirror) {
    Cache cache;
    cache_init(&cache);
    for (unsigned i = 0; cache.folder[0] && i < SLOT_COUNT; i++) {
        char *slot = arena_printf(&mirror->arena, "%s/" SLOT_FOLDER "/%u/", cache.folder, i);
        char real[PATH_MAX];
        /* An equals sign would end the first half of a compiler's prefix map. */
        if (!slot || !folder_make_parents(slot) || !realpath(slot, real) || strchr(real, '=') ||
            access(real, W_OK) != 0)
            return NULL;
        mirror->lock = open(real, O_DIRECTORY | O_CLOEXEC);
        if (mirror->lock >= 0 && flock(mirror->lock, LOCK_EX | LOCK_NB) == 0) {
            empty_slot(real);
            return arena_text(&mirror->arena, str_of(real));
        }
        if (mirror->lock >= 0) close(mirror->lock);
        mirror->lock = -1;
    }
    return NULL;
}

bool mirror_init(Mirror *mirror, Str name, Error *error) {
    *mirror = (Mirror){.lock = -1};
    const char *parent = take_slot(mirror);
    if (!parent && !temporary_folder_init(&mirror->temporary, error)) return false;
    const char *root =
        path_join(&mirror->arena, str_of(parent ? parent : mirror->temporary.path), name);
    if (!root || mirror->arena.failed) return FAIL_NO_MEMORY(error);
    if (mkdir(root, 0700) != 0) return FAIL_ERRNO(error, root);
    mirror->root = root;
    return true;
}

void mirror_deinit(Mirror *mirror) {
    if (mirror->root) folder_remove(mirror->root);
    if (mirror->lock >= 0) close(mirror->lock);
    temporary_folder_deinit(&mirror->temporary);
    str_map_deinit(&mirror->hidden);
    str_map_deinit(&mirror->filled);
    arena_deinit(&mirror->arena);
}

const char *mirror_path(const Mirror *mirror, Arena *arena, Str path) {
    return arena_printf(arena, "%s%.*s", mirror->root, STR_ARG(path));
}

/* ---- What is in it ---- */

/* A path in the mirror, of which the real one is the end. */
typedef struct {
    char mirrored[PATH_MAX];
    char *real;
} MirroredPath;

static void path_init(MirroredPath *path, const Mirror *mirror) {
    path->real = path->mirrored + snprintf(path->mirrored, PATH_MAX, "%s", mirror->root);
}

static bool path_push(MirroredPath *path, Str name) {
    size_t size = strlen(path->mirrored);
    if (size + 1 + name.size >= PATH_MAX) return false;
    snprintf(path->mirrored + size, PATH_MAX - size, "/%.*s", STR_ARG(name));
    return true;
}

static void path_pop(MirroredPath *path) {
    char *slash = strrchr(path->real, '/');
    if (slash) *slash = '\0';
}

static Str read_link(const char *path, char *target, size_t capacity) {
    ssize_t size = readlink(path, target, capacity - 1);
    target[MAX(size, 0)] = '\0';
    return str_of(target);
}

/* Links to a real entry, unless the mirror has its own. A real link is copied instead, and made to
 * lead to the same place in the mirror. */
static bool add_link(const Mirror *mirror, const MirroredPath *path, Error *error) {
    if (str_map_find(&mirror->hidden, str_of(path->real))) return true;
    char target[2 * PATH_MAX];
    size_t root_size = (size_t)snprintf(target, PATH_MAX, "%s", mirror->root);
    Str copied = read_link(path->real, target + root_size, PATH_MAX);
    const char *link = !copied.size ? path->real : path_is_absolute(copied) ? target : copied.data;
    return symlink(link, path->mirrored) == 0 || errno == EEXIST ||
           FAIL_ERRNO(error, path->mirrored);
}

static bool fill_folder(Mirror *mirror, MirroredPath *path, Error *error) {
    const char *real = path->real[0] ? path->real : "/";
    if (str_map_find(&mirror->filled, str_of(real))) return true;
    Str key = arena_str(&mirror->arena, str_of(real));
    if (!key.size || !str_map_insert(&mirror->filled, key, NULL)) return FAIL_NO_MEMORY(error);
    DIR *stream = opendir(real);
    if (!stream) return errno != ENOMEM || FAIL_NO_MEMORY(error);
    bool filled = true;
    for (const struct dirent *entry; filled && (entry = readdir(stream));) {
        Str name = str_of(entry->d_name);
        if (str_is(name, ".") || str_is(name, "..") || !path_push(path, name)) continue;
        filled = add_link(mirror, path, error);
        path_pop(path);
    }
    closedir(stream);
    return filled;
}

typedef struct {
    Mirror *mirror;
    MirroredPath path; /* no link is on the way to it */
    bool is_lost;      /* the path led to something that is no folder */
} MirrorWalk;

static bool walk_along(MirrorWalk *walk, Str route, Error *error);

/* Opens the last entry of the walk's path, or goes where it leads. A cycle of links is no folder,
 * which ends the recursion. */
static bool enter(MirrorWalk *walk, Error *error) {
    MirroredPath *path = &walk->path;
    /* A folder that can't be listed, as /home may not be, has only the entries that are asked for.
     */
    if (access(path->real, F_OK) == 0 && !add_link(walk->mirror, path, error)) return false;
    char storage[PATH_MAX];
    Str target = read_link(path->mirrored, storage, sizeof storage);
    walk->is_lost = !file_is_folder(path->mirrored);
    if (str_is(target, path->real)) {
        if (!walk->is_lost && (unlink(path->mirrored) != 0 || mkdir(path->mirrored, 0700) != 0))
            return FAIL_ERRNO(error, path->mirrored);
    } else if (target.size && !walk->is_lost) {
        path_pop(path);
        str_consume(&target, walk->mirror->root);
        return walk_along(walk, target, error);
    }
    return walk->is_lost || fill_folder(walk->mirror, path, error);
}

static bool walk_along(MirrorWalk *walk, Str route, Error *error) {
    if (path_is_absolute(route)) walk->path.real[0] = '\0';
    while (route.size && !walk->is_lost) {
        Str name = str_cut(&route, '/');
        if (str_is(name, "..")) path_pop(&walk->path);
        else if (!name.size || str_is(name, ".")) continue;
        else if (!path_push(&walk->path, name)) walk->is_lost = true;
        else if (!str_map_find(&walk->mirror->filled, str_of(walk->path.real)) &&
                 !enter(walk, error))
            return false;
    }
    return true;
}

bool mirror_open(Mirror *mirror, Str folder, Error *error) {
    MirrorWalk walk = {.mirror = mirror};
    path_init(&walk.path, mirror);
    return fill_folder(mirror, &walk.path, error) && walk_along(&walk, folder, error);
}

bool mirror_replace(Mirror *mirror, const char *path, Str content, Error *error) {
    /* Anywhere else, a link on the way would lead to the user's own file. */
    if (!str_map_find(&mirror->filled, path_folder(str_of(path)))) return true;
    const char *mirrored = mirror_path(mirror, &mirror->arena, str_of(path));
    if (!mirrored) return FAIL_NO_MEMORY(error);
    if (unlink(mirrored) != 0) return errno == ENOENT || FAIL_ERRNO(error, mirrored);
    return file_write(mirrored, content, error);
}
