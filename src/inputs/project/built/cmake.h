/* What CMake's Makefiles say of a build. Each target has a folder, CMakeFiles/NAME.dir, with its
 * recipes in build.make, their flags in flags.make and its link command in link.txt. CMake writes
 * flags.make only when it changes, and each of the target's objects depends on it. */
#pragma once

#include "inputs/project/built/record.h"

/* In both, running out of memory marks the arena. */

/* Fills in a zeroed record for `object`, a normal path. False if CMake's Makefiles don't make it.
 */
bool cmake_describe(const char *object, OutputRecord *record, Arena *arena);
/* Visits each object or archive that goes into another file. False unless `folder` is in a build
 * that has such Makefiles. */
bool cmake_visit_links(const char *folder, LinkVisitor *visit, void *context, Arena *arena);
