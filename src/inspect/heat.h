/* Puts a profile's samples on a finished listing.
 *
 * In a binary that was profiled, they go by address. Anything else was compiled anew, so they go by
 * function and source line, and reach its instructions only if those are the ones that ran. */
#pragma once

#include "inspect/input.h"
#include "profile/profile.h"

bool heat_add(Listing *listing, const strata_input *input, const Profile *profile, const Task *task,
              Error *error);
/* For a listing that is known to be of that module. */
bool heat_add_by_address(Listing *listing, const Profile *profile, const strata_hot_module *module,
                         Error *error);

/* The sum of the lines' shares. */
double heat_of_lines(const Listing *listing, uint32_t first, uint32_t count);

/* The same for a source line, however a compiler, a binary or a profile spells its folder. */
uint64_t source_line_identity(const char *file, uint32_t line);
