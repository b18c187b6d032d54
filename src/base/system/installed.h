/* Finding an installed program that may have its version in its name. */
#pragma once

#include "base/arena.h"

/* Each of these is NULL if there is none, or if memory ran out, which sets the arena's `failed`. */

/* The newest `name`-VERSION on PATH, such as clang-22. */
const char *program_find_newest(const char *name, Arena *arena);
/* `name` if that is on PATH, else the newest `name`-VERSION. */
const char *program_find(const char *name, Arena *arena);
