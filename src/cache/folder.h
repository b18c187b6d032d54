/* What writing an entry needs from the code that looks after the whole folder. */
#pragma once

#include "cache/cache.h"

/* An entry is KIND-VERSION-KEY.strata, with the key in hexadecimal. */
#define ENTRY_EXTENSION ".strata"
#define KEY_DIGITS 32
/* The subfolder in which entries are written, before they are moved into place. */
#define DRAFTS ".strata-drafts"

/* These two take the path of an entry that is an area. One that is in use is left, which is no
 * failure. */
uint64_t cache_area_measure(const char *path);
bool cache_area_remove(const char *path);

/* Removes entries until `wanted` more bytes fit. */
void cache_make_room(const Cache *cache, uint64_t wanted);

/* Call this before writing a draft. If no other writer is at work, it removes the drafts that
 * killed ones left. Returns a descriptor to hold open until the draft is moved, or -1 if there is
 * no subfolder. */
int cache_enter_drafts(const Cache *cache);
