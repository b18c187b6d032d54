/* Suggestions for a name that was mistyped. */
#pragma once

#include "names/target.h"

/* Appends an indented line for each of the few names that are nearest to `typed`. */
void nearest_names(Str typed, const Names *names, Buffer *out);
