/* Compares our own compile of a unit with the project's fresh object. We leave out some of a
 * command's flags and run it elsewhere, and this is what shows if that has changed the code. */
#pragma once

#include "inputs/project/built/finder.h"

/* Looks at the functions that a build has added to a listing, from section `first` on. NULL, or a
 * sentence on the first that differs, which lasts as long as the build. Running out of memory marks
 * the build. */
const char *describe_unlike_built(Build *build, const Listing *listing, size_t first);
