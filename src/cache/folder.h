/* What writing an entry needs from the code that looks after the whole folder. */
#pragma once

#include "cache/cache.h"

/* An entry is KIND-VERSION-KEY.strata, with the key in hexadecimal. Until it is whole, it has
 * mkstemp's six characters after that. */
#define ENTRY_EXTENSION ".strata"
#define UNFINISHED_SUFFIX ".XXXXXX"
#define KEY_DIGITS 32

/* Removes what dead writers left, and then entries until `wanted` more bytes fit. */
void cache_make_room(const Cache *cache, uint64_t wanted);
