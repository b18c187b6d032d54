/* Compiling a unit in a mirror: a folder that stands for the root of the file system, and in which
 * some files have another content. inputs/revision/mirror.h makes one. */
#pragma once

#include "inputs/toolchains/build/build.h"

/* Has a configured build read its sources from its unit's mirror, if that has one. Paths that end
 * up in the code, as by __FILE__, stay what they would be without a mirror. */
void build_enter_mirror(Build *build);
