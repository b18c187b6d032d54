/* Bytes being put together. A zeroed Buffer is empty.
 *
 * When memory runs out, `failed` is set and stays set, and the content is no longer whole: append
 * freely, and check once at the end. */
#pragma once

#include "base/str.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} Buffer;

void buffer_deinit(Buffer *buffer);

bool buffer_grow(Buffer *buffer, size_t extra);

/* Makes room for `extra` bytes at data + size. */
static inline bool buffer_reserve(Buffer *buffer, size_t extra) {
    return LIKELY(buffer->capacity - buffer->size > extra) || buffer_grow(buffer, extra);
}

static inline void buffer_bytes(Buffer *buffer, const void *data, size_t size) {
    if (size == 0 || !buffer_reserve(buffer, size)) return;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

static inline void buffer_str(Buffer *buffer, Str s) {
    buffer_bytes(buffer, s.data, s.size);
}

static inline void buffer_puts(Buffer *buffer, const char *text) {
    buffer_bytes(buffer, text, strlen(text));
}

static inline void buffer_char(Buffer *buffer, char c) {
    if (buffer_reserve(buffer, 1)) buffer->data[buffer->size++] = c;
}

void buffer_repeat(Buffer *buffer, char c, size_t count);
void buffer_decimal(Buffer *buffer, uint64_t value);
/* Lower case, with no prefix, padded with zeroes to `least_digits` (at most 16). */
void buffer_hex(Buffer *buffer, uint64_t value, unsigned least_digits);
/* A number that is not negative, with a point whatever the locale, and 1 to 9 digits after it. */
void buffer_fixed(Buffer *buffer, double value, unsigned decimals);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) VPRINTF_LIKE(2);

static inline Str buffer_view(const Buffer *buffer) {
    return (Str){buffer->data, buffer->size};
}

/* The content with a NUL after it, valid until the next append. Never NULL. */
const char *buffer_text(Buffer *buffer);
