/* A compiler's remarks, from when a producer adds them until the analysis gives each its line. */
#pragma once

#include "listing/listing.h"

typedef struct Remark {
    Note note;
    uint32_t section; /* that of the function that was being added when it came */
} Remark;

/* A remark about a source position, unless it is a repeat or the filters exclude it. It gets
 * its line when the listing is analysed. */
void listing_add_remark(Listing *listing, strata_note_kind kind, Str pass, Str text,
                        uint32_t position);
/* The body of a remarks view: adds to the current section, in order, each source line that a remark
 * added since the section began is about. Returns how many remarks that is. */
size_t listing_add_remarked_source(Listing *listing);
