/* rustc's options, of which each has many spellings. */
#pragma once

#include "inputs/toolchains/command/words.h"
#include "inputs/watch.h"

/* Adds `flags` to `out`, each as one word in one spelling: `-Copt-level=3` for `--codegen
 * opt_level=3`, and `--edition=2021` for `--edition 2021`. Each `@FILE` is read in, from `folder`.
 */
bool rustc_flags_read(const char *const *flags, const char *folder, Words *out, Arena *arena,
                      Watch *watch, Error *error);
/* The same, for flags that name no response file. */
void rustc_flags_respell(const char *const *flags, Words *out, Arena *arena);

/* These take flags in that spelling. */

/* The last value of an option such as "--edition" or "-Copt-level", or NULL. */
const char *rustc_flag_value(const Words *flags, const char *option);
/* Whether a flag writes files, hides the code, or changes the messages that we read. */
bool rustc_flag_is_unwanted(const char *flag);
