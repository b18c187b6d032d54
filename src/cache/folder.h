/* What writing an entry needs from the code that looks after the whole folder. */
#pragma once

#include "cache/cache.h"

/* An entry is KIND-VERSION-KEY.strata, with the key in hexadecimal. */
#define ENTRY_EXTENSION ".strata"
#define KEY_DIGITS 32
/* The subfolder in which entries are written, before they are moved into place. */
#define DRAFTS ".strata-drafts"

/* Removes entries until `wanted` more bytes fit. */
void cache_make_room(const Cache *cache, uint64_t wanted);

/* Removes the drafts of writers that were killed, if no other is at work. Returns a descriptor to
 * hold open for as long as one has a draft, or -1 if there is no subfolder. */
int cache_enter_drafts(const Cache *cache);
