/* The folder as a whole: measuring, evicting and clearing. */
#include "cache/folder.h"

#include "base/arena.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *area; /* its path, if it is a folder */
    Str kind;
    uint64_t size;
    struct timespec used;
} CacheFile;

typedef struct {
    DIR *folder;
    int descriptor; /* of `folder` */
    Arena arena;
    ARRAY(CacheFile) items;
} FolderScan;

static size_t consume_all(Str *s, const char *allowed) {
    size_t count = 0;
    while (count < s->size && strchr(allowed, s->data[count])) count++;
    *s = str_skip(*s, count);
    return count;
}

/* The user may have pointed us at a folder with other things in it, so the match is exact. */
static bool parse_name(CacheFile *item) {
    Str rest = str_of(item->name);
    item->kind = (Str){item->name, consume_all(&rest, "abcdefghijklmnopqrstuvwxyz")};
    return item->kind.size && item->kind.size < CACHE_KIND_SIZE && str_consume(&rest, "-") &&
           consume_all(&rest, "0123456789") && str_consume(&rest, "-") &&
           consume_all(&rest, "0123456789abcdef") == KEY_DIGITS && str_is(rest, ENTRY_EXTENSION);
}

static int compare_times(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? COMPARE(a.tv_sec, b.tv_sec) : COMPARE(a.tv_nsec, b.tv_nsec);
}

static bool folder_scan_init(FolderScan *scan, const Cache *cache, Error *error) {
    *scan = (FolderScan){.folder = opendir(cache->folder)};
    if (!scan->folder) return errno == ENOENT || FAIL_ERRNO(error, cache->folder);
    scan->descriptor = dirfd(scan->folder);
    if (scan->descriptor < 0) return FAIL_ERRNO(error, cache->folder);
    for (struct dirent *found; (found = readdir(scan->folder));) {
        CacheFile item = {.name = arena_text(&scan->arena, str_of(found->d_name))};
        if (!item.name) return FAIL_NO_MEMORY(error);
        struct stat status;
        if (!parse_name(&item) ||
            fstatat(scan->descriptor, item.name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            continue;
        item.size = (uint64_t)status.st_size;
        if (S_ISDIR(status.st_mode)) {
            item.area = arena_printf(&scan->arena, "%s/%s", cache->folder, item.name);
            if (!item.area) return FAIL_NO_MEMORY(error);
            item.size = cache_area_measure(item.area);
        }
        /* The access time says when it was last used. The kernel updates that about once a day, so
         * a look-up need not write anything. */
        item.used =
            compare_times(status.st_atim, status.st_mtim) > 0 ? status.st_atim : status.st_mtim;
        if (!array_push(&scan->items, item)) return FAIL_NO_MEMORY(error);
    }
    return true;
}

static void folder_scan_deinit(FolderScan *scan) {
    if (scan->folder) closedir(scan->folder);
    array_deinit(&scan->items);
    arena_deinit(&scan->arena);
}

static bool remove_item(const FolderScan *scan, const CacheFile *item) {
    if (item->area) return cache_area_remove(item->area);
    return unlinkat(scan->descriptor, item->name, 0) == 0 || errno == ENOENT;
}

static int by_latest_use(const void *a, const void *b) {
    return compare_times(((const CacheFile *)b)->used, ((const CacheFile *)a)->used);
}

void cache_make_room(const Cache *cache, uint64_t wanted) {
    FolderScan scan;
    if (folder_scan_init(&scan, cache, NULL)) {
        array_sort(&scan.items, by_latest_use);
        uint64_t most = cache->limit - cache->limit / 10, total = wanted;
        for (size_t i = 0; i < scan.items.count; i++) {
            const CacheFile *item = &scan.items.items[i];
            /* An area that can never fit is no reason to evict the rest. */
            bool is_oversized = item->size > cache->limit;
            total += is_oversized ? 0 : item->size;
            if (is_oversized || total > most) remove_item(&scan, item);
        }
    }
    folder_scan_deinit(&scan);
}

static void remove_drafts(const char *path, int descriptor) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (struct dirent *found; (found = readdir(folder));)
        if (found->d_name[0] != '.') unlinkat(descriptor, found->d_name, 0);
    closedir(folder);
}

/* Writers share a lock on the subfolder, which the kernel drops when they die. So whoever gets the
 * lock to itself knows that all that is there has been abandoned. */
int cache_enter_drafts(const Cache *cache) {
    char path[PATH_MAX + sizeof "/" DRAFTS];
    snprintf(path, sizeof path, "%s/" DRAFTS, cache->folder);
    int descriptor = cache->folder[0] ? open(path, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (descriptor < 0) return -1;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) remove_drafts(path, descriptor);
    flock(descriptor, LOCK_SH);
    return descriptor;
}

static int by_kind(const void *a, const void *b) {
    return str_compare(((const CacheFile *)a)->kind, ((const CacheFile *)b)->kind);
}

bool cache_measure(const Cache *cache, CacheUsages *usages, Error *error) {
    FolderScan scan;
    bool measured = folder_scan_init(&scan, cache, error);
    array_sort(&scan.items, by_kind);
    for (size_t i = 0; measured && i < scan.items.count; i++) {
        const CacheFile *item = &scan.items.items[i];
        if (i == 0 || by_kind(item - 1, item) != 0) {
            CacheUsage usage = {0};
            memcpy(usage.kind, item->kind.data, item->kind.size);
            measured = array_push(usages, usage) || FAIL_NO_MEMORY(error);
            if (!measured) break;
        }
        array_last(usages)->entries++;
        array_last(usages)->bytes += item->size;
    }
    folder_scan_deinit(&scan);
    return measured;
}

bool cache_clear(const Cache *cache, Error *error) {
    int drafts = cache_enter_drafts(cache);
    if (drafts >= 0) close(drafts);
    FolderScan scan;
    bool cleared = folder_scan_init(&scan, cache, error);
    for (size_t i = 0; cleared && i < scan.items.count; i++)
        cleared = remove_item(&scan, &scan.items.items[i]) || FAIL_ERRNO(error, cache->folder);
    folder_scan_deinit(&scan);
    return cleared;
}
