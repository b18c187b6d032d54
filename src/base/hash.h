/* Fast hashes (XXH3). They guard against accidents, not against an adversary. */
#pragma once

#include "base/str.h"

uint64_t hash_bytes(const void *data, size_t size);

static inline uint64_t hash_str(Str s) {
    return hash_bytes(s.data, s.size);
}

/* Mixes `value` into `hash`; the order of values matters. `hash` may be a plain number too: it is
 * spread first, or pairs of small numbers would collide. */
static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    hash = (hash * 0xd6e8feb86659fd93U ^ value) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 32;
}

/* A hash that is wide enough to stand for its content, as in a cache key. Start from a zeroed
 * one. */
typedef struct {
    uint64_t low, high;
} Digest;

/* Adds one field. Where fields end matters: "ab", "c" differs from "a", "bc". */
void digest_add(Digest *digest, const void *data, size_t size);

static inline void digest_add_str(Digest *digest, Str s) {
    digest_add(digest, s.data, s.size);
}

static inline void digest_add_number(Digest *digest, uint64_t number) {
    digest_add(digest, &number, sizeof number);
}

static inline bool digest_equal(Digest a, Digest b) {
    return a.low == b.low && a.high == b.high;
}
