/* Puts a profile's samples on a finished listing, as the shares of its lines, blocks and loops. */
#pragma once

#include "listing/listing.h"
#include "profile/profile.h"

/* For a listing of a binary that ran as `module`. */
bool samples_add_by_address(Listing *listing, const Profile *profile,
                            const strata_hot_module *module, Error *error);

/* For code that was compiled anew: gives shares to its functions and source lines, but not to its
 * instructions. `hottest` has a slot for each section, and gets the hottest function of the profile
 * that the section stands for. */
bool samples_add_by_function(Listing *listing, const Profile *profile, const HotFunction **hottest,
                             Error *error);
/* Copies the shares of `ran`, which is one function, to the function at `section`. False, with
 * nothing copied, unless the two have the same instructions. */
bool samples_copy_if_same_code(Listing *ours, size_t section, const Listing *ran);
/* Adds up the blocks and loops, once all copying is done. */
void samples_total_blocks(Listing *listing);

/* If the listing is of one function, notes the shares of its clones and inlined copies. */
void samples_note_copies(Listing *listing, const Profile *profile);

/* The sum of the lines' shares. */
double samples_of_lines(const Listing *listing, uint32_t first, uint32_t count);

/* A key for a source line, however a compiler, a binary or a profile spells its folder. */
uint64_t source_line_key(const char *file, uint32_t line);
