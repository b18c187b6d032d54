/* The files that a compiler reads because of its flags, and leaves out of its list of dependencies:
 * profiles, sanitizers' lists, plugins, specs, compiled modules and the like. */
#pragma once

#include "inputs/toolchains/build/dependencies.h"

/* `folder` is where the compiler runs. */
void manifest_add_hidden_inputs(Buffer *manifest, const char *const *flags, const char *folder,
                                Arena *arena);
