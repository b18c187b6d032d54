/* Answers from a saved index. What it lacks or finds damaged, the caller looks up in the debug
 * information. */
#pragma once

#include "symbolize/index/format.h"
#include "symbolize/module.h"

#include <stdatomic.h>

typedef struct {
    CacheEntry entry;
    Str body; /* all the parts */
    Str parts[PART_COUNT];
    const char *checksums;
    atomic_bool *page_is_sound; /* NULL if there is no index */
} SavedIndex;

/* False if the cache has no sound index under this key. */
bool saved_index_init(SavedIndex *index, Digest key);
void saved_index_deinit(SavedIndex *index);

/* Finds the row for an address. It checks all that the row refers to, so that saved_index_place
 * can't fail for it. */
bool saved_index_find(SavedIndex *index, uint64_t address, IndexRow *row, bool *is_named);
/* Expands a row into a Place, whose scopes are stored in `scopes`. */
bool saved_index_place(SavedIndex *index, const IndexRow *row, Scope scopes[STRATA_MAX_FRAMES],
                       Place *place);

/* Stands for everything that a module's answers depend on. */
Digest module_index_key(const Module *module);
/* The module's index, mapped on first use, or NULL. */
SavedIndex *module_saved_index(Module *module);
