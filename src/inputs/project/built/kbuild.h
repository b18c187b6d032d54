/* What Kbuild, the build system of Linux, says of an object. Once it has made NAME.o, it writes the
 * command and the headers to .NAME.o.cmd beside it, as variables for Make. */
#pragma once

#include "inputs/project/built/record.h"

/* Fills in a zeroed record for `object`, a normal path, which is now as `identity` says. `folder`
 * is where the build runs. False if there is no such file. Running out of memory marks the arena.
 */
bool kbuild_describe(const char *folder, const char *object, FileIdentity identity,
                     OutputRecord *record, Arena *arena);
