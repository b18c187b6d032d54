/* What a build system left on record of how it made a file. */
#pragma once

#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/toolchains/command/words.h"

/* Paths are absolute, and all text is in the caller's arena. */
typedef struct {
    const char *recipe_file; /* such as build.ninja */
    const char *recipe;      /* the shell's line that makes the file */
    const char *folder;      /* where that runs */
    /* Why the file is not known to have come from that line, or NULL; and the log that may yet say
     * that it did. */
    const char *doubt, *log;
    Words inputs;
    bool has_headers;    /* among the inputs */
    uint64_t started_ns; /* an input that changed after this may have been read too early; or 0 */
} OutputRecord;

/* Is told that `output` is linked or archived from `input`. Those two last only for the call.
 * `recipe_file` is NULL, or a file that is written whenever the command changes. */
typedef void LinkVisitor(void *context, const char *input, const char *output,
                         const char *recipe_file);

/* Whether a linker or an archiver would take the file in, to judge by its name. */
static inline bool is_link_input(Str path) {
    return word_matches(path_extension(path), ".o .obj .lo .a");
}
