/* Which of a function's lines are left out, so that what was asked for is not lost among them. */
#pragma once

#include "listing/listing.h"

/* `hidden` has a zero for each of the `count` lines from `first`. Sets it for code far from any
 * marked line in a long function, for the data that only such code uses, and for the end of a long
 * table. With `hot_only`, what stays of the code is its hot blocks instead. */
void elide_lines(const Listing *listing, uint32_t first, uint32_t count, bool hot_only,
                 bool *hidden);
