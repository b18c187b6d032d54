/* Where a toolchain makes an artifact: a temporary folder, and the commands that run in it. */
#pragma once

#include "base/temporary.h"
#include "inputs/project/build/build.h"

typedef struct {
    Build *build;
    const char *subject;
    TemporaryFolder folder;
    Buffer *parts;
    Buffer printed, complaints; /* the last command's standard output and error */
} Workshop;

typedef bool Maker(Workshop *workshop, Error *error);

/* A toolchain has the compiler write a Make rule of the files that it read here. */
#define DEPENDENCY_FILE "unit.d"

/* Has the build's toolchain fill in `parts`, the manifest included. */
bool workshop_make(Build *build, Product product, const char *subject, Buffer *parts, Error *error);

/* `prefix`, and then the path of a file in the workshop's folder. Empty if memory ran out. */
const char *workshop_flag(Workshop *workshop, const char *prefix, const char *name);
const char *workshop_path(Workshop *workshop, const char *name);

/* Runs a command in the unit's folder. */
bool workshop_run(Workshop *workshop, const char *const *command, Error *error);
/* Runs the compiler with the build's flags, and then `more`. */
bool workshop_run_compiler(Workshop *workshop, const char *const *more, Error *error);
/* Makes a file of the workshop's folder a part of the artifact. */
bool workshop_keep(Workshop *workshop, Part part, const char *name, Error *error);
/* The same for what a command printed. */
void workshop_keep_text(Workshop *workshop, Part part, Buffer *text);
