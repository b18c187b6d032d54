/* An entry of the cache that is a folder, for a tool that keeps its own files up to date there.
 *
 * An area counts towards the cache's limit and is evicted whole, but never while a process has it
 * open. It is changed by one writer at a time. What a killed writer left is thrown away. */
#pragma once

#include "base/system/temporary.h"
#include "base/task.h"
#include "cache/cache.h"

typedef struct {
    const Cache *cache;
    char path[PATH_MAX];       /* absolute */
    int descriptor;            /* of the folder; its shared lock keeps the area from eviction */
    int writer;                /* locked between `begin` and `end` */
    uint64_t size;             /* in bytes, as last measured */
    TemporaryFolder temporary; /* stands in for a cache that can't be written */
} CacheArea;

/* Opens an area, which is empty if it is new. With no `cache`, it lasts only until its deinit. */
bool cache_area_init(CacheArea *area, const Cache *cache, const CacheKind *kind, Digest key,
                     Error *error);
/* Removes the area if it alone is over the cache's limit. */
void cache_area_deinit(CacheArea *area);

/* Waits until no other thread or process is changing the area. */
bool cache_area_begin(CacheArea *area, const Task *task, Error *error);

typedef enum {
    AREA_UNCHANGED,
    AREA_CHANGED,
    AREA_SPOILT, /* the next writer is to start afresh */
} AreaOutcome;

/* Ends what `begin` began, and evicts other entries to make room. */
void cache_area_end(CacheArea *area, AreaOutcome outcome);
