/* The part of a listing that is one function, as `diff` compares it and `check` judges it. */
#pragma once

#include "listing/listing.h"

/* A function with its cold parts and its data. */
typedef struct {
    const Listing *listing;
    uint32_t section, end_section;
    uint32_t first_line, end_line;
} Part;

Part part_at(const Listing *listing, uint32_t section);

/* Whether two positions are on one source line; false if either is NULL. Only the files' base names
 * are compared, since remarks and code may name one file by different paths. */
bool positions_share_line(const Position *a, const Position *b);
