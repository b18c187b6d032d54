/* gcc makes a scalar constant an alias for the start of a vector that another function uses. The
 * rest of that vector says nothing of this function. */
#pragma once

#include "listing/listing.h"

#define READS_ANY_WORDS UINT8_MAX

/* How many words of 4 bytes a line of a compiler's text reads from the start of the constant that
 * it names; READS_ANY_WORDS unless it is one of x86's scalar operations. */
uint8_t line_words_read(const Listing *listing, const Line *line);
