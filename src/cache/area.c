#include "cache/area.h"

#include "base/system/folder.h"
#include "cache/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Holds the area's size. It is there only while the area is whole and nobody is changing it. */
#define SEAL_FILE ".seal"
#define WRITER_FILE ".writer"
#define WAIT_MICROSECONDS 20000

/* Adds up the files below a folder. If `removes`, it deletes all of them but the writer's lock. */
static uint64_t walk(const char *path, bool removes) {
    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    uint64_t size = 0;
    for (const FTSENT *item; tree && (item = fts_read(tree));) {
        if (item->fts_info == FTS_F) size += (uint64_t)item->fts_statp->st_size;
        bool is_kept = item->fts_level == 0 || item->fts_info == FTS_D ||
                       (item->fts_level == 1 && strcmp(item->fts_name, WRITER_FILE) == 0);
        if (removes && !is_kept) remove(item->fts_path);
    }
    if (tree) fts_close(tree);
    return size;
}

static bool read_seal(int folder, uint64_t *size) {
    int seal = openat(folder, SEAL_FILE, O_RDONLY | O_CLOEXEC);
    bool is_sealed = seal >= 0 && read(seal, size, sizeof *size) == sizeof *size;
    if (seal >= 0) close(seal);
    return is_sealed;
}

static int open_folder(const char *path) {
    return open(path, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

uint64_t cache_area_measure(const char *path) {
    int folder = open_folder(path);
    if (folder < 0) return 0;
    uint64_t size;
    if (!read_seal(folder, &size)) size = walk(path, false);
    close(folder);
    return size;
}

bool cache_area_remove(const char *path) {
    int folder = open_folder(path);
    if (folder < 0) return errno == ENOENT;
    bool is_done = true;
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
        unlinkat(folder, SEAL_FILE, 0);
        walk(path, true);
        unlinkat(folder, WRITER_FILE, 0);
        is_done = rmdir(path) == 0 || errno == ENOENT;
    }
    int cause = errno;
    close(folder);
    errno = cause;
    return is_done;
}

/* Takes the shared lock on a folder, which it makes if need be. The folder may be evicted before
 * the lock is had, and is then made again. */
static bool enter(CacheArea *area, const char *path) {
    for (struct stat status;; close(area->descriptor)) {
        if (mkdir(path, 0700) != 0 && errno != EEXIST) return false;
        area->descriptor = open_folder(path);
        if (area->descriptor < 0) return false;
        while (flock(area->descriptor, LOCK_SH) != 0 && errno == EINTR) continue;
        if (fstat(area->descriptor, &status) != 0 || status.st_nlink > 0) break;
    }
    if (access(path, W_OK) == 0 && realpath(path, area->path)) return true;
    close(area->descriptor);
    return false;
}

bool cache_area_init(CacheArea *area, const Cache *cache, const CacheKind *kind, Digest key,
                     Error *error) {
    *area = (CacheArea){.cache = cache};
    char path[PATH_MAX];
    if (cache && cache_path(cache, kind, key, path) && folder_make_parents(path) &&
        enter(area, path))
        return true;
    area->cache = NULL;
    if (!temporary_folder_init(&area->temporary, error)) return false;
    if (enter(area, area->temporary.path)) return true;
    error_set_errno(error, area->temporary.path);
    temporary_folder_deinit(&area->temporary);
    return false;
}

void cache_area_deinit(CacheArea *area) {
    close(area->descriptor);
    if (area->cache && area->size > area->cache->limit) cache_area_remove(area->path);
    temporary_folder_deinit(&area->temporary);
}

bool cache_area_begin(CacheArea *area, const Task *task, Error *error) {
    area->writer = openat(area->descriptor, WRITER_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (area->writer < 0) return FAIL_ERRNO(error, area->path);
    while (flock(area->writer, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!task_continue(task, error)) {
            close(area->writer);
            return false;
        }
        task_progress(task, "waiting for another build", 0, 0);
        usleep(WAIT_MICROSECONDS);
    }
    area->size = 0;
    if (!read_seal(area->descriptor, &area->size)) walk(area->path, true);
    unlinkat(area->descriptor, SEAL_FILE, 0);
    return true;
}

void cache_area_end(CacheArea *area, AreaOutcome outcome) {
    if (outcome != AREA_UNCHANGED) area->size = walk(area->path, false);
    int seal = outcome == AREA_SPOILT
                   ? -1
                   : openat(area->descriptor, SEAL_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (seal >= 0) {
        file_write_descriptor(seal, (Str){(const char *)&area->size, sizeof area->size});
        close(seal);
    }
    /* Closing is not enough if the host program has forked, since the child shares the lock. */
    flock(area->writer, LOCK_UN);
    close(area->writer);
    if (area->cache && outcome != AREA_UNCHANGED) cache_make_room(area->cache, 0);
}
