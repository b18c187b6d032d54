/* Places in a compressed stream from which decoding can go on, numbered in the stream's order.
 *
 * With a cache, they outlive the process: each full group of them is one entry. The caller's lock
 * guards all but resume_group_save. */
#pragma once

#include "cache/cache.h"
#include "codec/decoder.h"

typedef struct ResumeGroup ResumeGroup;

typedef struct {
    size_t count;
    ResumeGroup **groups; /* each NULL until it is asked about */
    ResumeGroup *unsaved; /* a list */
    const Cache *cache;   /* or NULL */
    Digest key;
} ResumePoints;

bool resume_points_init(ResumePoints *points, size_t count);
void resume_points_deinit(ResumePoints *points);

/* `key` stands for the stream. Call it before any point is asked for. */
void resume_points_use_cache(ResumePoints *points, const Cache *cache, Digest key);

/* Empty if the point is not known. It lasts as long as `points`. */
Str resume_points_get(ResumePoints *points, size_t index);
/* Notes where `decoder` stands. If memory runs out, the point stays unknown. */
void resume_points_put(ResumePoints *points, size_t index, const Decoder *decoder);

/* A group that is full, and that the cache lacks; or NULL. Each is handed out once. */
const ResumeGroup *resume_points_take_unsaved(ResumePoints *points);
/* A failure only costs a later process some time. */
void resume_group_save(const ResumeGroup *group, const Cache *cache);
