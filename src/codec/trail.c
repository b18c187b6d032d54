#include "codec/trail.h"

#include <endian.h>
#include <stdlib.h>

/* Encoders end a block every few tens of kilobytes. */
#define SEARCH_SIZE (256 * KIB)
/* A block's first fields take up to 74 bits, and are read as two words. */
#define HEADER_SIZE 16
/* False starts may read this many strides in all. In a sound stream they read about one. */
#define MAX_WASTED_STRIDES 8

Trail *trail_create(size_t start, size_t end, size_t stride) {
    size_t capacity = (end - start) / stride;
    Trail *trail = calloc(1, sizeof *trail + capacity * sizeof(Waypoint));
    if (trail)
        *trail = (Trail){.start = start, .stride = stride, .capacity = capacity, .holders = 2};
    return trail;
}

void trail_release(Trail *trail) {
    if (--trail->holders) return;
    for (size_t i = 0; i < trail->count; i++) decoder_destroy(trail->waypoints[i].decoder);
    free(trail);
}

static size_t position_of(const Trail *trail, size_t waypoint) {
    return trail->start + (waypoint + 1) * trail->stride;
}

/* Gives at least 57 bits. */
static uint64_t bits_at(Str stream, uint64_t bit) {
    uint64_t word;
    memcpy(&word, stream.data + bit / 8, sizeof word);
    return le64toh(word) >> bit % 8;
}

/* RFC 1951, section 3.2.7: a block with its own codes, not the last, whose counts are in range and
 * whose code for code lengths is complete. About one place in two thousand passes by chance. */
static bool looks_like_block(Str stream, uint64_t bit) {
    enum { NOT_LAST_AND_DYNAMIC = 4, MAX_COUNT = 29, FIXED_BITS = 17, WHOLE_CODE = 1 << 7 };
    uint64_t fixed = bits_at(stream, bit);
    if ((fixed & 7) != NOT_LAST_AND_DYNAMIC || (fixed >> 3 & 31) > MAX_COUNT ||
        (fixed >> 8 & 31) > MAX_COUNT)
        return false;
    uint64_t lengths = bits_at(stream, bit + FIXED_BITS);
    unsigned used = 0;
    for (uint64_t left = (fixed >> 13 & 15) + 4; left; left--, lengths >>= 3)
        if (lengths & 7) used += WHOLE_CODE >> (lengths & 7);
    return used == WHOLE_CODE;
}

static bool is_wanted(const Trail *trail, const Task *task) {
    return trail->holders == 2 && trail->count < trail->capacity && !task_cancelled(task);
}

static bool add_waypoint(Trail *trail, Decoder *decoder) {
    size_t count = trail->count;
    Waypoint waypoint = {.offset = count ? trail->waypoints[count - 1].offset : 0};
    if (!decoder_skip_to(decoder, position_of(trail, count), &waypoint.offset) ||
        !(waypoint.decoder = decoder_copy(decoder)))
        return false;
    trail->waypoints[count] = waypoint;
    trail->count++;
    return true;
}

static bool add_first_waypoint(Trail *trail, Decoder *decoder, const Task *task) {
    Str stream = decoder_stream(decoder);
    size_t search_end =
        MIN(trail->start + MIN(SEARCH_SIZE, trail->stride), stream.size - HEADER_SIZE);
    uint64_t wasted = 0;
    /* What only looks like a block soon turns out to be damaged. */
    for (uint64_t bit = 8 * (uint64_t)trail->start; bit / 8 < search_end; bit++) {
        if (!looks_like_block(stream, bit)) continue;
        if (!is_wanted(trail, task) || wasted / MAX_WASTED_STRIDES > trail->stride) break;
        decoder_restart_at(decoder, bit);
        if (add_waypoint(trail, decoder)) return true;
        wasted += decoder_position(decoder) - bit / 8;
    }
    return false;
}

bool trail_scout(Trail *trail, Decoder *decoder, const Task *task) {
    if (!add_first_waypoint(trail, decoder, task)) return false;
    while (is_wanted(trail, task) && add_waypoint(trail, decoder)) continue;
    return trail->count == trail->capacity;
}

static size_t waypoint_after(const Trail *trail, size_t position) {
    return (position - trail->start) / trail->stride;
}

bool trail_is_behind(const Trail *trail, size_t position) {
    return waypoint_after(trail, position) >= trail->count;
}

const Waypoint *trail_join(const Trail *trail, Decoder *decoder, uint64_t *offset) {
    size_t next = waypoint_after(trail, decoder_position(decoder));
    if (next >= trail->count || !decoder_skip_to(decoder, position_of(trail, next), offset))
        return NULL;
    return decoder_is_in_step(decoder, trail->waypoints[next].decoder) ? &trail->waypoints[next]
                                                                       : NULL;
}
