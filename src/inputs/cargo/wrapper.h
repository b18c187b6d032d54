/* The script through which cargo runs rustc.
 *
 * A flag that it adds is not seen by cargo. So it overrides none of the project's, as RUSTFLAGS
 * would, and the hashes in symbols stay those of the user's own build, as with another profile they
 * would not. */
#pragma once

#include "base/error.h"
#include "inputs/toolchains/command/words.h"

/* Writes it, unless it is there. `code_flags` are for every crate that is optimised, and
 * `path_flags` for all. */
bool cargo_wrapper_write(const char *path, const Words *code_flags, const Words *path_flags,
                         Error *error);
