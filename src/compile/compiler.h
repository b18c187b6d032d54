/* Finding a compiler, running it, and learning what it is. */
#pragma once

#include "base/process.h"
#include "compile/project.h"

typedef enum {
    COMPILER_GCC,
    COMPILER_CLANG,
    COMPILER_RUSTC,
    COMPILER_MCS,
} CompilerKind;

typedef struct {
    const char *name; /* what to run */
    CompilerKind kind;
    const char *triple; /* what it builds for unless told otherwise; empty if it does not say */
    unsigned major_version;
    Digest identity; /* changes when it is replaced */
} Compiler;

/* Asks a compiler of the unit's language about itself, or the cache about the same file. */
bool compiler_identify(Compiler *compiler, const char *name, const Unit *unit,
                       const Request *request, Arena *arena, Error *error);

/* For a lone file. The result may not be installed. */
const char *compiler_default(Language language, Arena *arena);
/* The newest such as `name`-22, or NULL. */
const char *program_find_newest(const char *name, Arena *arena);
/* `name` if it is installed, else the same. */
const char *program_find(const char *name, Arena *arena);
/* Adds to a digest which file a program is, and is false if it is not installed. */
bool program_digest(const char *name, const char *folder, Digest *digest);

/* As process_run_checked, under the project's time limit. A missing program's error names its
 * package. */
bool program_run(Process process, ProcessResult *result, const Request *request, Error *error);
