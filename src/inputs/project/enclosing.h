/* A source that is given alone is compiled with none of its project's flags, which its user may not
 * expect. This finds the project, to say so. */
#pragma once

#include "inputs/project/project.h"

/* NULL, or a sentence on how to get the project's flags for a lone source's `target`, which may be
 * NULL. Running out of memory marks the arena. */
const char *suggest_enclosing_project(const Project *source, const Target *target, Arena *arena);

/* The Cargo.toml in or above an absolute folder, as a user would type it; or NULL. */
const char *find_enclosing_package(Str folder, Arena *arena);
