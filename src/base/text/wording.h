/* Small helpers for text that people read. */
#pragma once

#include "base/str.h"

/* The ending of a regular noun that follows `count`. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* As str_take, but it does not end inside a character of UTF-8. */
static inline Str text_cut(Str text, size_t size) {
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80) size--;
    return str_take(text, size);
}
