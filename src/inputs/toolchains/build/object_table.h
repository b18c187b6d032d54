/* The table of functions of a build that has an object but no assembly text. Making it takes all of
 * the object's debug information, so it is cached. */
#pragma once

#include "inputs/toolchains/build/build.h"

/* Fills in the build's `object_table`, unless that has been done. */
bool object_table_load(Build *build, Error *error);
