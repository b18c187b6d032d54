/* The command line that gcc and clang share. */
#pragma once

#include "inputs/toolchains/assemble.h"

bool driver_configure(Build *build, const UnitCommand *command, Error *error);

/* Compiles the source with the build's flags and `more`, which ends at its first NULL, into the
 * compilation's file `output`. */
bool driver_compile(Compilation *compilation, const char *output, const char *const *more,
                    Error *error);
ArtifactMaker driver_assemble, driver_make_object, driver_make_pasted_assembly;
