/* What the tests of listings share. Listings last until they are destroyed. */
#pragma once

#include "support/test.h"

#include "listing/builder.h"

/* A finished listing of a target in a file. */
Listing *view_of(const char *path, const char *target);
/* An unfinished listing with one function begun. */
Listing *begin_listing(Syntax syntax, strata_view view);
/* Finishes and analyses it. */
void finish(Listing *listing);
/* Adds each line of `text`. */
void add_lines(Listing *listing, const char *text, uint32_t position);

const char *rendered(const Listing *listing);
/* The index of the first line that holds `part`. */
uint32_t find_line(const Listing *listing, const char *part);
