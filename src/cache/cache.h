/* The cache folder: results that can be made again, each in a file named by its kind and key.
 *
 * An entry appears whole or not at all, whatever happens to its writer, and never changes once it
 * is mapped. Any number of threads and processes may use one folder. A folder that is missing or
 * read-only makes every look-up a miss and every write fail, which callers are free to ignore. */
#pragma once

#include "base/array.h"
#include "base/hash.h"
#include "base/system/file.h"

#include <limits.h>

#define CACHE_DEFAULT_LIMIT (4 * (uint64_t)GIB)
#define CACHE_KIND_SIZE 24

typedef struct {
    const char *name; /* lower-case letters, fewer than CACHE_KIND_SIZE */
    uint32_t version; /* raise it when the format or the meaning of the content changes */
} CacheKind;

typedef struct {
    char folder[PATH_MAX]; /* empty if the environment names none */
    uint64_t limit;        /* in bytes */
    bool limit_is_malformed;
} Cache;

/* Takes the folder from $STRATA_CACHE, $XDG_CACHE_HOME or $HOME, and the limit from
 * $STRATA_CACHE_LIMIT. Touches no file, and needs no deinit. */
void cache_init(Cache *cache);

/* Where an entry is, or would be. False if there is no folder. */
bool cache_path(const Cache *cache, const CacheKind *kind, Digest key, char path[PATH_MAX]);

typedef struct {
    Str content; /* starts on a page boundary */
    MappedFile file;
} CacheEntry;

/* Maps an entry, or is false for a miss. A file that was cut short or replaced is a miss; damage in
 * the middle of one is not looked for, as that would mean reading it all. */
bool cache_entry_init(CacheEntry *entry, const Cache *cache, const CacheKind *kind, Digest key);
void cache_entry_deinit(CacheEntry *entry);

/* Creates or replaces an entry with the pieces joined. Makes the folder if need be, and keeps it
 * within the limit by removing the entries that have gone unused for longest. */
bool cache_write(const Cache *cache, const CacheKind *kind, Digest key, const Str *pieces,
                 size_t count, Error *error);

typedef struct {
    char kind[CACHE_KIND_SIZE];
    uint64_t entries, bytes;
} CacheUsage;

typedef ARRAY(CacheUsage) CacheUsages;

/* Appends a row for each kind in the folder, by name. */
bool cache_measure(const Cache *cache, CacheUsages *usages, Error *error);
/* Removes every entry, and leaves alone any file that is not one. */
bool cache_clear(const Cache *cache, Error *error);
