/* The bounded reader under every binary parser.
 *
 * A read past the end gives zero, empties the cursor and sets `failed`, which stays set. Zeroes end
 * the lists of most formats, so a parser winds down by itself and checks once. */
#pragma once

#include "base/str.h"

typedef struct {
    const uint8_t *at, *end;
    bool big_endian;
    bool failed;
} Cursor;

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline Cursor cursor_over(const void *data, size_t size, bool big_endian) {
    const uint8_t *start = data;
    return (Cursor){start, size ? start + size : start, big_endian, false};
}

ALWAYS_INLINE size_t cursor_left(const Cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

ALWAYS_INLINE void cursor_fail(Cursor *cursor) {
    cursor->at = cursor->end;
    cursor->failed = true;
}

ALWAYS_INLINE void cursor_skip(Cursor *cursor, uint64_t size) {
    if (LIKELY(size <= cursor_left(cursor))) cursor->at += size;
    else cursor_fail(cursor);
}

/* Steps over the next `size` bytes, and returns a cursor over just those. */
ALWAYS_INLINE Cursor cursor_take(Cursor *cursor, uint64_t size) {
    const uint8_t *start = cursor->at;
    cursor_skip(cursor, size);
    return (Cursor){cursor->failed ? cursor->at : start, cursor->at, cursor->big_endian,
                    cursor->failed};
}

/* Copies the next `size` bytes, or leaves `value` alone if there are too few. */
ALWAYS_INLINE void cursor_copy(Cursor *cursor, void *value, size_t size) {
    if (LIKELY(size <= cursor_left(cursor))) memcpy(value, cursor->at, size);
    cursor_skip(cursor, size);
}

ALWAYS_INLINE uint8_t cursor_u8(Cursor *cursor) {
    if (LIKELY(cursor->at < cursor->end)) return *cursor->at++;
    cursor->failed = true;
    return 0;
}

ALWAYS_INLINE uint16_t cursor_u16(Cursor *cursor) {
    uint16_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

ALWAYS_INLINE uint32_t cursor_u32(Cursor *cursor) {
    uint32_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

ALWAYS_INLINE uint64_t cursor_u64(Cursor *cursor) {
    uint64_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* An unsigned number of `size` bytes, from 0 to 8. */
ALWAYS_INLINE uint64_t cursor_unsigned(Cursor *cursor, size_t size) {
    if (size == 4) return cursor_u32(cursor);
    if (size == 8) return cursor_u64(cursor);
    if (size > 8) {
        cursor_fail(cursor);
        return 0;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)cursor_u8(cursor) << 8 * (cursor->big_endian ? size - 1 - i : i);
    return value;
}

/* LEB128, DWARF 5 section 7.6. Bits past the 64th are dropped. */
ALWAYS_INLINE uint64_t cursor_uleb(Cursor *cursor) {
    uint8_t byte = cursor_u8(cursor);
    if (LIKELY(byte < 0x80)) return byte;
    uint64_t value = byte & 0x7f;
    for (uint64_t shift = 7; byte & 0x80; shift += 7) {
        byte = cursor_u8(cursor);
        if (shift < 64) value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

ALWAYS_INLINE int64_t cursor_sleb(Cursor *cursor) {
    const uint8_t *start = cursor->at;
    uint64_t value = cursor_uleb(cursor);
    size_t bits = 7 * (size_t)(cursor->at - start);
    if (bits == 0 || bits >= 64) return (int64_t)value;
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Text up to a NUL, which is stepped over. NULL if there is none. */
ALWAYS_INLINE const char *cursor_text(Cursor *cursor) {
    const uint8_t *start = cursor->at;
    const uint8_t *nul = start < cursor->end ? memchr(start, 0, cursor_left(cursor)) : NULL;
    if (UNLIKELY(!nul)) {
        cursor_fail(cursor);
        return NULL;
    }
    cursor->at = nul + 1;
    return (const char *)start;
}
