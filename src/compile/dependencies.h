/* What a compiler's output depends on besides its command line, so that an edit is always seen.
 *
 * A manifest lists the files that the compiler read, and the names that it looked for on the search
 * path. Its digest covers the files' content, and where on that path each name exists: a new header
 * that would shadow an old one, or answer a __has_include, changes it too. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "compile/words.h"
#include "listing/input.h"

#include <pthread.h>
#include <time.h>

/* Appends a regular file. Sources are never mapped, because an editor may cut one short. */
bool read_source(const char *path, Buffer *content);

/* The digests of files, each read once however many units include it. Safe on any thread. It does
 * not see later edits, so it lasts for one request. */
typedef struct {
    Watch *watch;
    pthread_mutex_t lock;
    StrMap known;
    Arena arena;
} Fingerprints;

void fingerprints_init(Fingerprints *fingerprints, Watch *watch);
void fingerprints_deinit(Fingerprints *fingerprints);

void manifest_add_file(Buffer *manifest, const char *path);
/* Adds what a Make rule from -MD lists. Relative paths are taken from `folder`. */
void manifest_add_make_rule(Buffer *manifest, Str rule, const char *folder,
                            const Words *search_folders);

/* False when memory runs out. */
bool manifest_digest(Str manifest, const Words *search_folders, Fingerprints *fingerprints,
                     Digest *digest);
/* Whether every file is there and was last changed before `time`. If not, the compiler may have
 * read something other than what we did. */
bool manifest_is_older_than(Str manifest, struct timespec time);
