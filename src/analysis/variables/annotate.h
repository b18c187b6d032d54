/* Says which variables an instruction's registers hold, and what its memory operand is. */
#pragma once

#include "base/error.h"
#include "listing/listing.h"

/* Fills in the listing's `accesses` and `variables`, for the code whose origin its producer gave,
 * and notes each loop's spills. Call it once, after listing_analyze. */
bool listing_annotate(Listing *listing, Error *error);

struct ModuleDeclarations;

/* The same for one of many listings of a module, whose types and globals are then read only once.
 * `*kept` starts as NULL, and is for one thread at a time. Give it to module_declarations_destroy
 * while the module is still open. */
bool listing_annotate_reusing(Listing *listing, struct ModuleDeclarations **kept, Error *error);
