#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#define LEAST_CAPACITY 128

void buffer_deinit(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

/* One byte more than asked is always left, for buffer_text's NUL. */
bool buffer_grow(Buffer *buffer, size_t extra) {
    size_t capacity = MAX(buffer->size + extra + 1, MAX(buffer->capacity * 2, LEAST_CAPACITY));
    char *data = buffer->failed || extra > SIZE_MAX / 2 ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_repeat(Buffer *buffer, char c, size_t count) {
    if (!buffer_reserve(buffer, count)) return;
    memset(buffer->data + buffer->size, c, count);
    buffer->size += count;
}

void buffer_decimal(Buffer *buffer, uint64_t value) {
    size_t digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) digits++;
    if (!buffer_reserve(buffer, digits)) return;
    char *start = buffer->data + buffer->size;
    buffer->size += digits;
    for (; digits; value /= 10) start[--digits] = (char)('0' + value % 10);
}

void buffer_hex(Buffer *buffer, uint64_t value, unsigned least_digits) {
    unsigned needed = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
    size_t digits = MAX(needed, least_digits);
    if (!buffer_reserve(buffer, digits)) return;
    char *start = buffer->data + buffer->size;
    buffer->size += digits;
    for (; digits; value >>= 4) start[--digits] = "0123456789abcdef"[value & 15];
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (!buffer_reserve(buffer, size < 0 ? SIZE_MAX : (size_t)size)) return;
    vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
}

const char *buffer_text(Buffer *buffer) {
    if (!buffer->data) return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void buffer_fixed(Buffer *buffer, double value, unsigned decimals) {
    unsigned long long scale = 1;
    for (unsigned i = 0; i < decimals; i++) scale *= 10;
    unsigned long long scaled = (unsigned long long)(value * (double)scale * 2 + 1) / 2;
    buffer_printf(buffer, "%llu.%0*llu", scaled / scale, (int)decimals, scaled % scale);
}
