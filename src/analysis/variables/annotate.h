/* Says which variables an instruction's registers hold, and what its memory operand is. */
#pragma once

#include "base/error.h"
#include "listing/listing.h"

/* Fills in the listing's `accesses` and `variables`, for the code whose origin its producer gave,
 * and notes each loop's spills. Call it once, after listing_analyze. */
bool listing_annotate(Listing *listing, Error *error);
