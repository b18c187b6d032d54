/* Finding and running the programs of a toolchain. */
#pragma once

#include "base/process.h"
#include "inputs/project/project.h"

/* Each of these is NULL if there is none, or if memory ran out, which sets the arena's `failed`. */

/* The newest such as `name`-22. */
const char *program_find_newest(const char *name, Arena *arena);
/* `name` if it is installed, else the same. */
const char *program_find(const char *name, Arena *arena);

/* Adds to a digest which file a program is. In these two, a missing program's error names its
 * package. */
bool program_digest(const char *name, const char *folder, Digest *digest, Error *error);
/* As process_run_checked, under the project's time limit. */
bool program_run(Process process, ProcessResult *result, const Request *request, Error *error);
