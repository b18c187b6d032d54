#include "stacktrace/files/builds.h"

#include "base/cursor.h"

#define MAX_ID_SIZE 64
#define GUID_SIZE 16

/* A UUID has dashes. */
static size_t decode_id(Str digits, uint8_t bytes[MAX_ID_SIZE]) {
    size_t count = 0;
    for (size_t i = 0; i < digits.size && count / 2 < MAX_ID_SIZE; i++) {
        int value = hex_digit_value(digits.data[i]);
        if (value < 0) continue;
        bytes[count / 2] = (uint8_t)(count % 2 ? bytes[count / 2] | value : value << 4);
        count++;
    }
    return count / 2;
}

/* Breakpad pads or cuts an ID to 16 bytes. But for Mach-O's, it prints them as a GUID, whose first
 * three fields are little-endian. */
static bool is_breakpad_id_of(Str own, const uint8_t *id) {
    static const uint8_t guid_order[GUID_SIZE] = {3, 2, 1,  0,  5,  4,  7,  6,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t padded[GUID_SIZE] = {0}, reordered[GUID_SIZE];
    memcpy(padded, own.data, MIN(own.size, GUID_SIZE));
    for (size_t i = 0; i < GUID_SIZE; i++) reordered[i] = padded[guid_order[i]];
    return memcmp(id, reordered, GUID_SIZE) == 0 || memcmp(id, padded, GUID_SIZE) == 0;
}

/* Only a PDB has an age, which counts the links that kept its GUID. */
static bool has_breakpad_age(Str own, Str digits) {
    uint64_t age;
    if (!str_to_address(str_skip(digits, 2 * GUID_SIZE), &age) || age == 0) return true;
    Str stored = str_skip(own, GUID_SIZE);
    Cursor cursor = cursor_over(stored.data, stored.size, false);
    return cursor_u32(&cursor) == age;
}

BuildMatch match_build(Str own, LoggedBuild logged) {
    uint8_t id[MAX_ID_SIZE] = {0};
    size_t size = decode_id(logged.digits, id);
    if (size == 0 || own.size == 0) return BUILD_UNKNOWN;
    if (logged.is_breakpad_id)
        return is_breakpad_id_of(own, id) && has_breakpad_age(own, logged.digits) ? BUILD_SAME
                                                                                  : BUILD_DIFFERS;
    /* Linux pads a short ID with zeroes. */
    while (size > own.size && id[size - 1] == 0) size--;
    return str_equal(own, (Str){(const char *)id, size}) ? BUILD_SAME : BUILD_DIFFERS;
}
