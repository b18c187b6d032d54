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
    Str kind;
    uint64_t size;
    struct timespec used;
} Item;

typedef struct {
    DIR *folder;
    int descriptor; /* of `folder` */
    Arena arena;
    ARRAY(Item) items;
} Survey;

static size_t consume_all(Str *s, const char *allowed) {
    size_t count = 0;
    while (count < s->size && strchr(allowed, s->data[count])) count++;
    *s = str_skip(*s, count);
    return count;
}

/* The user may have pointed us at a folder with other things in it, so the match is exact. */
static bool parse_name(Item *item) {
    Str rest = str_of(item->name);
    item->kind = (Str){item->name, consume_all(&rest, "abcdefghijklmnopqrstuvwxyz")};
    return item->kind.size && item->kind.size < CACHE_KIND_SIZE && str_consume(&rest, "-") &&
           consume_all(&rest, "0123456789") && str_consume(&rest, "-") &&
           consume_all(&rest, "0123456789abcdef") == KEY_DIGITS && str_is(rest, ENTRY_EXTENSION);
}

static int compare_times(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? COMPARE(a.tv_sec, b.tv_sec) : COMPARE(a.tv_nsec, b.tv_nsec);
}

static bool survey_init(Survey *survey, const Cache *cache, Error *error) {
    *survey = (Survey){.folder = opendir(cache->folder)};
    if (!survey->folder) return errno == ENOENT || FAIL_ERRNO(error, cache->folder);
    survey->descriptor = dirfd(survey->folder);
    if (survey->descriptor < 0) return FAIL_ERRNO(error, cache->folder);
    for (struct dirent *found; (found = readdir(survey->folder));) {
        Item item = {.name = arena_text(&survey->arena, str_of(found->d_name))};
        if (!item.name) return FAIL_NO_MEMORY(error);
        struct stat status;
        if (!parse_name(&item) ||
            fstatat(survey->descriptor, item.name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        item.size = (uint64_t)status.st_size;
        /* The kernel notes a read about once a day, which spares each look-up a write. */
        item.used =
            compare_times(status.st_atim, status.st_mtim) > 0 ? status.st_atim : status.st_mtim;
        if (!array_push(&survey->items, item)) return FAIL_NO_MEMORY(error);
    }
    return true;
}

static void survey_deinit(Survey *survey) {
    if (survey->folder) closedir(survey->folder);
    array_deinit(&survey->items);
    arena_deinit(&survey->arena);
}

static bool remove_item(const Survey *survey, const Item *item) {
    return unlinkat(survey->descriptor, item->name, 0) == 0 || errno == ENOENT;
}

static int by_latest_use(const void *a, const void *b) {
    return compare_times(((const Item *)b)->used, ((const Item *)a)->used);
}

void cache_make_room(const Cache *cache, uint64_t wanted) {
    Survey survey;
    if (survey_init(&survey, cache, NULL)) {
        array_sort(&survey.items, by_latest_use);
        uint64_t most = cache->limit - cache->limit / 10, total = wanted;
        for (size_t i = 0; i < survey.items.count; i++) {
            total += survey.items.items[i].size;
            if (total > most) remove_item(&survey, &survey.items.items[i]);
        }
    }
    survey_deinit(&survey);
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
    return str_compare(((const Item *)a)->kind, ((const Item *)b)->kind);
}

bool cache_measure(const Cache *cache, CacheUsages *usages, Error *error) {
    Survey survey;
    bool measured = survey_init(&survey, cache, error);
    array_sort(&survey.items, by_kind);
    for (size_t i = 0; measured && i < survey.items.count; i++) {
        const Item *item = &survey.items.items[i];
        if (i == 0 || by_kind(item - 1, item) != 0) {
            CacheUsage usage = {0};
            memcpy(usage.kind, item->kind.data, item->kind.size);
            measured = array_push(usages, usage) || FAIL_NO_MEMORY(error);
            if (!measured) break;
        }
        array_last(usages)->entries++;
        array_last(usages)->bytes += item->size;
    }
    survey_deinit(&survey);
    return measured;
}

bool cache_clear(const Cache *cache, Error *error) {
    int drafts = cache_enter_drafts(cache);
    if (drafts >= 0) close(drafts);
    Survey survey;
    bool cleared = survey_init(&survey, cache, error);
    for (size_t i = 0; cleared && i < survey.items.count; i++)
        cleared = remove_item(&survey, &survey.items.items[i]) || FAIL_ERRNO(error, cache->folder);
    survey_deinit(&survey);
    return cleared;
}
