/* Demangles each name once, for many threads. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <pthread.h>

#define NAME_CACHE_SHARDS 16

typedef struct {
    struct NameShard {
        pthread_mutex_t lock;
        Map readable; /* by the mangled name's address */
        Arena arena;
    } shards[NAME_CACHE_SHARDS];
    bool spells_as_llvm; /* see DEMANGLE_AS_LLVM */
} NameCache;

void name_cache_init(NameCache *cache);
void name_cache_deinit(NameCache *cache);

/* `name` must stay where it is while the cache lives. NULL when memory runs out. */
const char *name_cache_demangle(NameCache *cache, const char *name);
