/* Addresses for the sections of a relocatable file, which leaves them all 0. For the formats. */
#pragma once

#include "object/object.h"

/* Does what a linker would: loaded sections go one after another, and debug sections of one name
 * are joined, each one's address being its offset in the whole. */
bool object_place_sections(ObjectFile *file, Error *error);
