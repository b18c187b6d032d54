/* Profile-guided optimisation and coverage, which go by the name of the project's own object.
 *
 * gcc names a unit's .gcda file after its object, and hashes that name into the key of each static
 * function. Our output goes elsewhere, so gcc is told the name that it would have used. */
#pragma once

#include "inputs/toolchains/build/compilation.h"

/* Whether the compiler is gcc, and reads a profile or instruments the code for one. If so, a file
 * that it named after -dumpbase would be written in the project's folders. */
bool pgo_fixes_dump_base(const Build *build);

/* Call these in turn: once the build's flags are known, before a compile, and after it. */
void pgo_configure(Build *build, const UnitCommand *command);
bool pgo_add_flags(Compilation *compilation, Words *flags, Error *error);
void pgo_add_notes(Compilation *compilation);
