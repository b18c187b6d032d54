/* Finds the other files that hold a binary's debug information. */
#pragma once

#include "object/object.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    const char *const *folders; /* ends in NULL */
    bool copy_files;
    bool omits_advice; /* on how to make a debug file that is missing */
    /* Hears of files that were refused. `status` is STRATA_NO_MEMORY if that is the cause. */
    void (*warn)(void *context, strata_status status, const char *message);
    void *warn_context;
    /* If set, hears of each path before it is tried, whether or not a file is there. */
    void (*on_path)(void *context, const char *path);
    void *path_context;
} DebugSearch;

void debug_search_warn(const DebugSearch *search, strata_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* Each of these returns a file that the caller destroys, or NULL if there is none. It may refer to
 * the binary, so that must outlast its use. */

/* The separate debug file: in ELF by build ID, then by .gnu_debuglink, then from the servers in
 * $DEBUGINFOD_URLS. A debug file's own link is not followed, so links can't form a cycle. */
ObjectFile *object_find_debug_file(const ObjectFile *binary, const DebugSearch *search);
/* The separate debug file of a binary of which only the build ID is known. */
ObjectFile *object_find_by_build_id(Str build_id, const DebugSearch *search);
/* The file that dwz moved shared entries to, named by .gnu_debugaltlink or .debug_sup. */
ObjectFile *object_find_supplement(const ObjectFile *debug, const DebugSearch *search);
/* The .dwp package of split units, beside either file or in a debug folder. */
ObjectFile *object_find_package(const ObjectFile *binary, const ObjectFile *debug,
                                const DebugSearch *search);
/* A file of symbols that a stripped binary carries inside it, as in ELF's .gnu_debugdata. */
ObjectFile *object_find_embedded_symbols(const ObjectFile *binary, const DebugSearch *search);

/* Takes over `candidate`, and returns whether it is the one. */
typedef bool CandidateTaker(void *context, ObjectFile *candidate);

/* Offers the .dwo files that `name` could mean, until one is accepted: where the compiler wrote it,
 * beside either file, and in the debug folders. */
bool object_offer_split_files(const ObjectFile *binary, const ObjectFile *debug,
                              const char *compile_folder, const char *name,
                              const DebugSearch *search, CandidateTaker *take, void *context);
