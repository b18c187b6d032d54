/* Decodes a listing's instructions, one at a time, for whoever needs more than a Line holds. */
#pragma once

#include "isa/abi/convention.h"
#include "listing/listing.h"

/* `convention` is for the listing's syntax. The parts of `decoded` that are text point into the
 * listing, so a symbol is demangled unless the style is plain; the line's links have its own name.
 */
void listing_decode(const Listing *listing, const Line *line, const Convention *convention,
                    DecodedInstruction *decoded);
