/* What follows from the shares that a listing's lines have been given. */
#pragma once

#include "listing/listing.h"

/* The sum of the lines' shares. */
double samples_of_lines(const Listing *listing, uint32_t first, uint32_t count);

/* Sets `is_hot` on the blocks that a profile's reader needs: the fewest that hold nearly all of the
 * listing's samples, and the heads of the loops that those are in. False when memory runs out. */
bool samples_mark_hot_blocks(Listing *listing);
