/* What a compiler's output depends on besides its command line, so that an edit is always seen.
 *
 * A manifest lists the files that the compiler read, the names that it looked for on the search
 * path, and the environment variables that the source asked for. Its digest covers the files'
 * content, and where on that path each name exists: a new header that would shadow an old one, or
 * answer a __has_include, changes it too. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "inputs/input.h"
#include "inputs/toolchains/command/words.h"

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
/* Adds a file that the compiler reads if it is there. */
void manifest_add_optional_file(Buffer *manifest, const char *path);
/* Adds what a Make rule from -MD, or from rustc, lists. Relative paths are taken from `folder`. */
void manifest_add_make_rule(Buffer *manifest, Str rule, const char *folder,
                            const Words *search_folders);
/* Takes the next file that a manifest lists. NULL at its end. */
const char *manifest_next_file(Str *manifest);
/* Adds the normal, absolute paths that the first rule in a file lists; none if it is missing. */
void make_rule_read_file(const char *file, const char *folder, Words *paths, Arena *arena);

/* Digests what a manifest lists, as it is now. `files` caches the digests of files, and `listings`
 * the names in folders; they may be the same. False when memory runs out. */
bool manifest_digest(Str manifest, const Words *search_folders, Fingerprints *files,
                     Fingerprints *listings, Digest *digest);
/* Whether the digest stands for all that a compiler which started at `time` read: every file is
 * there, was last changed before then, and has the assembler read no other. */
bool manifest_is_reliable(Str manifest, struct timespec time);
