/* Which of a function's lines are left out, so that what was asked for is not lost among them. */
#pragma once

#include "render/arrows.h"

/* Sets `hidden` in the rows of the `count` lines from `first`: for code far from any marked line in
 * a long function, for the data that only such code uses, and for the end of a long table. */
void elide_lines(const Listing *listing, uint32_t first, uint32_t count, ArrowRow *rows);
