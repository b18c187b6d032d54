/* A compressed stream whose content appears in place, piece by piece, as it is asked for.
 *
 * Bytes that were asked for stay until the inflater is destroyed, so pointers to them hold. Bytes
 * that are only passed on the way are dropped; resume points let a later request get them back
 * without starting over, also in a later process. Many threads may ask at once. */
#pragma once

#include "base/error.h"
#include "cache/cache.h"
#include "codec/decoder.h"

typedef struct {
    Compression compression;
    Str packed;
    uint64_t size;    /* what it claims to inflate to */
    bool is_mapped;   /* `packed` is in a mapped file, so pages that were read may be let go */
    bool keep_passed; /* keep bytes that are passed on the way, for content that is read all over */
} InflaterInput;

typedef struct Inflater Inflater;

Inflater *inflater_create(const InflaterInput *input, Error *error);
void inflater_destroy(Inflater *inflater);

/* Has the resume points of a large stream kept in a cache. `key` stands for the stream's file. Call
 * it before anything is fetched. */
void inflater_use_cache(Inflater *inflater, const Cache *cache, Digest key);
/* Whether decoding could start more than half of the way to an offset. */
bool inflater_is_near(Inflater *inflater, uint64_t offset);

/* Where the content is, or will be. */
const uint8_t *inflater_content(const Inflater *inflater);

/* Makes a range of the content readable. False if the stream is damaged. */
bool inflater_fetch(Inflater *inflater, uint64_t offset, uint64_t size);

/* Says that a range will be asked for, so that it is not dropped when passed. */
void inflater_expect(Inflater *inflater, uint64_t offset, uint64_t size);
/* Fetches the expected ranges that overlap the given one. */
void inflater_fetch_expected(Inflater *inflater, uint64_t offset, uint64_t size);
