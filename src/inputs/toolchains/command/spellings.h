/* gcc and clang take many flags in several spellings. The rest of the code knows only the short
 * one. */
#pragma once

#include "inputs/toolchains/command/words.h"

/* Adds `flags` in their usual spelling: `-include a.h` for `--include=a.h`. */
void flags_respell(const char *const *flags, Words *out, Arena *arena);
