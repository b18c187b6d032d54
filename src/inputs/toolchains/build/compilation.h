/* Where a toolchain makes an artifact: a temporary folder, and the commands that run in it. */
#pragma once

#include "base/system/temporary.h"
#include "inputs/toolchains/build/build.h"

typedef struct {
    Build *build;
    const char *subject;
    TemporaryFolder folder;
    const char *working_folder; /* NULL, or how $PWD is to spell the unit's folder */
    const char *setting;        /* NULL, or one more NAME=VALUE for its commands */
    Buffer *parts;
    Buffer printed, complaints; /* the last command's standard output and error */
} Compilation;

typedef bool ArtifactMaker(Compilation *compilation, Error *error);

/* The file in which a toolchain has the compiler list, as a Make rule, the files that it read. */
#define DEPENDENCY_FILE "unit.d"

/* Has the build's toolchain fill in `parts`, the manifest included. */
bool compilation_make(Build *build, Product product, const char *subject, Buffer *parts,
                      Error *error);

/* `prefix`, and then the path of a file in the compilation's folder. Empty if memory ran out. */
const char *compilation_flag(Compilation *compilation, const char *prefix, const char *name);
const char *compilation_path(Compilation *compilation, const char *name);

/* Runs a command in the unit's folder. */
bool compilation_run(Compilation *compilation, const char *const *command, Error *error);
/* Runs the compiler with the build's flags, and then `more`. */
bool compilation_run_compiler(Compilation *compilation, const char *const *more, Error *error);
/* Makes a file of the compilation's folder a part of the artifact. */
bool compilation_keep(Compilation *compilation, ArtifactPart part, const char *name, Error *error);
/* Tells the user something about the artifact, once however often it is called. */
void compilation_note(Compilation *compilation, const char *note);
/* Makes `text`, such as what a command printed, a part of the artifact. It leaves `text` empty. */
void compilation_keep_text(Compilation *compilation, ArtifactPart part, Buffer *text);
