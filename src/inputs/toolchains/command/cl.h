/* The command line of clang-cl, which is also that of `clang --driver-mode=cl`.
 *
 * Its flags are read into the usual spelling where they have one. The others keep their own, always
 * with a slash, so that its `/MD` is not taken for `-MD`. */
#pragma once

#include "inputs/toolchains/command/words.h"

/* Whether a program of this name reads cl's flags unasked. */
bool program_is_cl(const char *path);
/* Adds `flags` to `out`, less those that write files or choose messages or debug information. */
void cl_flags_read(const char *const *flags, Words *out, Arena *arena);
/* Adds `flags` to `out` as clang-cl takes them. */
void cl_flags_spell(const char *const *flags, Words *out, Arena *arena);
