/* A way for a second core to help with one deflate stream.
 *
 * A scout starts in mid-stream, at what looks like a block, without the 32 KiB that came before. So
 * what it decodes is wrong at first; but in .debug_info the copies of unknown bytes die out within
 * a megabyte or two. It keeps no output, only snapshots of itself. When the true decoder gets to
 * one and finds itself in the same state, all the later ones are true too, and it can jump. */
#pragma once

#include "base/task.h"
#include "codec/decoder.h"

#include <stdatomic.h>

/* Deflate packs a megabyte into no less. */
#define TRAIL_LEAST_STRIDE 1000

typedef struct {
    Decoder *decoder;
    uint64_t offset; /* in the content, counted from an unknown place */
} Waypoint;

typedef struct Trail {
    struct Trail *next;
    size_t start, stride; /* waypoint i has read the stream up to start + (i + 1) * stride */
    size_t capacity;
    atomic_uint holders;
    atomic_size_t count; /* other threads may use these while the scout adds more */
    Waypoint waypoints[];
} Trail;

/* For the stretch of the stream from `start` to `end`. NULL when memory runs out. The scout and the
 * true decoder each hold it, and each releases it. */
Trail *trail_create(size_t start, size_t end, size_t stride);
void trail_release(Trail *trail);

/* Lays the waypoints, with a spare decoder of the stream. False if it stopped early: the trail was
 * released, the stream is damaged, `task` was cancelled or memory ran out. */
bool trail_scout(Trail *trail, Decoder *decoder, const Task *task);

/* Whether there is no waypoint after `position`, which is past the trail's start. */
bool trail_is_behind(const Trail *trail, size_t position);

/* Runs a true decoder, which is past the trail's start and at `*offset` in the content, to the next
 * waypoint. Returns that waypoint if they agree, else NULL. */
const Waypoint *trail_join(const Trail *trail, Decoder *decoder, uint64_t *offset);
