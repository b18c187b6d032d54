#include "inputs/project/built/ninja_hash.h"

#include "base/cursor.h"

#define FIRST_RAPIDHASH_VERSION 7

static uint64_t murmur_hash(Str text) {
    const uint64_t seed = 0xdecafbaddecafbad, factor = 0xc6a4a7935bd1e995;
    uint64_t hash = seed ^ text.size * factor;
    Cursor cursor = cursor_over(text.data, text.size, HOST_IS_BIG_ENDIAN);
    while (cursor_left(&cursor) >= sizeof(uint64_t)) {
        uint64_t word = cursor_u64(&cursor) * factor;
        hash = (hash ^ (word ^ word >> 47) * factor) * factor;
    }
    cursor.big_endian = false;
    if (cursor_left(&cursor))
        hash = (hash ^ cursor_unsigned(&cursor, cursor_left(&cursor))) * factor;
    hash = (hash ^ hash >> 47) * factor;
    return hash ^ hash >> 47;
}

/* The upper 64 bits of a product. */
static uint64_t multiply_high(uint64_t a, uint64_t b) {
    uint64_t middle = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t other = (b >> 32) * (uint32_t)a + (uint32_t)middle;
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

static uint64_t mix(uint64_t a, uint64_t b) {
    return a * b ^ multiply_high(a, b);
}

static uint64_t number_at(Str text, size_t offset, size_t size) {
    Cursor cursor = cursor_over(text.data + offset, size, false);
    return cursor_unsigned(&cursor, size);
}

static uint64_t absorb(Str text, size_t offset, uint64_t secret, uint64_t state) {
    return mix(number_at(text, offset, 8) ^ secret, number_at(text, offset + 8, 8) ^ state);
}

static const uint64_t secrets[] = {0x2d358dccaa6c78a5, 0x8bb84b93962eacc9, 0x4b33a62ed433d4a3};

/* Takes in a text of more than 16 bytes: three lanes of 16 while they last, and then the rest. */
static uint64_t absorb_long_text(Str text, uint64_t state) {
    size_t at = 0;
    if (text.size > 48) {
        uint64_t lanes[] = {state, state, state};
        for (; text.size - at >= 48; at += 48)
            for (size_t i = 0; i < COUNT_OF(lanes); i++)
                lanes[i] = absorb(text, at + 16 * i, secrets[i], lanes[i]);
        state = lanes[0] ^ lanes[1] ^ lanes[2];
    }
    if (text.size - at > 16) state = absorb(text, at, secrets[2], state ^ secrets[1]);
    if (text.size - at > 32) state = absorb(text, at + 16, secrets[2], state);
    return state;
}

/* No compiler's command is shorter than 4 bytes, so those get a hash that is not ninja's. */
static uint64_t rapid_hash(Str text) {
    const uint64_t seed = 0xbdd89aa982704029;
    size_t size = text.size;
    uint64_t state = seed ^ mix(seed ^ secrets[0], secrets[1]) ^ size, a = 0, b = 0;
    if (size > 16) {
        state = absorb_long_text(text, state);
        a = number_at(text, size - 16, 8);
        b = number_at(text, size - 8, 8);
    } else if (size >= 4) {
        size_t step = size >= 8 ? 4 : 0;
        a = number_at(text, 0, 4) << 32 | number_at(text, size - 4, 4);
        b = number_at(text, step, 4) << 32 | number_at(text, size - 4 - step, 4);
    }
    a ^= secrets[1];
    b ^= state;
    return mix(a * b ^ secrets[0] ^ size, multiply_high(a, b) ^ secrets[1]);
}

uint64_t ninja_hash(Str command, unsigned log_version) {
    return log_version < FIRST_RAPIDHASH_VERSION ? murmur_hash(command) : rapid_hash(command);
}
