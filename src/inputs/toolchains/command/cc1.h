/* The command line of `clang -cc1`, the front end itself, which tools that trace a build record.
 * Most of its flags are spelt as the driver's are, and only the others are translated. */
#pragma once

#include "inputs/toolchains/command/words.h"

/* Adds `flags` to `out`, with those that choose the outputs in the driver's spelling. */
void cc1_flags_read(const char *const *flags, Words *out);
/* Adds `flags` to `out` as the front end takes them. */
void cc1_flags_spell(const char *const *flags, Words *out, Arena *arena);
