/* Finding, reading and writing one entry. */
#include "cache/folder.h"

#include "base/system/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The folder is measured about this many times while a limit's worth of bytes is written. */
#define CHECKS_PER_LIMIT 256
#define DRAFT_PATTERN "/" DRAFTS "/XXXXXX"

/* A number of bytes, or of K, M or G. */
static bool parse_size(Str text, uint64_t *size) {
    uint64_t number;
    if (!str_consume_decimal(&text, &number) || text.size > 1) return false;
    size_t power = text.size ? str_find_char(STR("bkmg"), to_lower(text.data[0])) : 0;
    if (power == STR_NONE || number > UINT64_MAX >> 10 * power) return false;
    *size = number << 10 * power;
    return true;
}

void cache_init(Cache *cache) {
    static const struct {
        const char *variable, *below;
    } places[] = {{"STRATA_CACHE", ""}, {"XDG_CACHE_HOME", "/strata"}, {"HOME", "/.cache/strata"}};
    cache->folder[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *value = getenv(places[i].variable);
        if (!value || !*value) continue;
        if (snprintf(cache->folder, PATH_MAX, "%s%s", value, places[i].below) >= PATH_MAX)
            cache->folder[0] = '\0';
        break;
    }
    Str limit = str_trim(str_of(getenv("STRATA_CACHE_LIMIT")));
    cache->limit = CACHE_DEFAULT_LIMIT;
    cache->limit_is_malformed = limit.size && !parse_size(limit, &cache->limit);
}

bool cache_path(const Cache *cache, const CacheKind *kind, Digest key, char path[PATH_MAX]) {
    return cache->folder[0] &&
           snprintf(path, PATH_MAX, "%s/%s-%" PRIu32 "-%016" PRIx64 "%016" PRIx64 ENTRY_EXTENSION,
                    cache->folder, kind->name, kind->version, key.high, key.low) < PATH_MAX;
}

/* The checksum at the end of an entry. It shows that the file is whole, and is the entry that its
 * name says. */
static Digest checksum_of(const CacheKind *kind, Digest key, uint64_t size) {
    digest_add_str(&key, str_of(kind->name));
    digest_add_number(&key, kind->version);
    digest_add_number(&key, size);
    return key;
}

bool cache_entry_init(CacheEntry *entry, const Cache *cache, const CacheKind *kind, Digest key) {
    *entry = (CacheEntry){0};
    char path[PATH_MAX];
    if (!cache_path(cache, kind, key, path) || !mapped_file_init(&entry->file, path, false, NULL))
        return false;
    if (entry->file.size >= sizeof(Digest)) {
        entry->content = (Str){entry->file.data, entry->file.size - sizeof(Digest)};
        Digest checksum = checksum_of(kind, key, entry->content.size);
        if (memcmp(entry->file.data + entry->content.size, &checksum, sizeof checksum) == 0)
            return true;
    }
    cache_entry_deinit(entry);
    return false;
}

void cache_entry_deinit(CacheEntry *entry) {
    mapped_file_deinit(&entry->file);
    entry->content = (Str){0};
}

/* These two leave the cause of a failure in errno. */
static bool write_and_close(int descriptor, const Str *pieces, size_t count, Digest checksum) {
    bool written = true;
    for (size_t i = 0; written && i < count; i++)
        written = file_write_descriptor(descriptor, pieces[i]);
    written =
        written && file_write_descriptor(descriptor, (Str){(char *)&checksum, sizeof checksum});
    int cause = errno;
    if (close(descriptor) != 0) return false;
    errno = cause;
    return written;
}

static bool write_and_move(char *draft, const char *path, const Str *pieces, size_t count,
                           Digest checksum) {
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0) return false;
    if (write_and_close(descriptor, pieces, count, checksum) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

/* Measuring the folder at every write would take quadratic time over a large project. So a write
 * does it with a probability in proportion to its size, using its checksum as the random number,
 * and processes need no shared counter. Eviction leaves room for the writes in between. */
static bool is_time_to_measure(const Cache *cache, uint64_t size, Digest checksum) {
    return checksum.low % (cache->limit / CHECKS_PER_LIMIT + 1) < size;
}

bool cache_write(const Cache *cache, const CacheKind *kind, Digest key, const Str *pieces,
                 size_t count, Error *error) {
    char path[PATH_MAX], draft[PATH_MAX + sizeof DRAFT_PATTERN];
    if (!cache_path(cache, kind, key, path))
        return FAIL(error, STRATA_SYSTEM, "there is no cache folder: set STRATA_CACHE or HOME");
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) size += pieces[i].size;
    Digest checksum = checksum_of(kind, key, size);
    size += sizeof checksum;
    if (size > cache->limit)
        return FAIL(error, STRATA_OVER_LIMIT,
                    "%s: %" PRIu64
                    " bytes are more than the cache's limit; raise STRATA_CACHE_LIMIT",
                    cache->folder, size);
    /* Writing past this would kill the process. */
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && size > file_size.rlim_cur)
        return FAIL(error, STRATA_OVER_LIMIT,
                    "%s: %" PRIu64 " bytes are more than `ulimit -f` allows", cache->folder, size);
    if (is_time_to_measure(cache, size, checksum)) cache_make_room(cache, size);

    snprintf(draft, sizeof draft, "%s" DRAFT_PATTERN, cache->folder);
    int drafts = cache_enter_drafts(cache);
    if (drafts < 0 && folder_make_parents(draft)) drafts = cache_enter_drafts(cache);
    bool written = (drafts >= 0 && write_and_move(draft, path, pieces, count, checksum)) ||
                   FAIL_ERRNO(error, cache->folder);
    if (drafts >= 0) close(drafts);
    return written;
}
