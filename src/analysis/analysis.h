/* Works out what a listing's producer did not say: its blocks and their edges, its loops, the
 * summaries, and where each remark belongs. Work that needs none of that, such as telling whether
 * two functions have the same code, leaves a listing unanalysed. */
#pragma once

#include "base/error.h"
#include "listing/listing.h"

/* Call it once, on a finished listing. On failure the listing can only be destroyed. */
bool listing_analyze(Listing *listing, Error *error);
