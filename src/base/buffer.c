#include "base/buffer.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

#define LEAST_CAPACITY 128
#define EACH_BYTE UINT64_C(0x0101010101010101)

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
    /* Most numbers are line numbers, whose lengths vary at random. This path has no branch on the
     * length to mispredict. */
    if (LIKELY(value < 10000) && buffer_reserve(buffer, sizeof(uint32_t))) {
        uint32_t small = (uint32_t)value;
        uint32_t four =
            small / 1000 << 24 | small / 100 % 10 << 16 | small / 10 % 10 << 8 | small % 10;
        unsigned zeroes = (unsigned)__builtin_clz(four | 1) / 8;
        uint32_t text = htobe32((four + '0' * (uint32_t)EACH_BYTE) << 8 * zeroes);
        memcpy(buffer->data + buffer->size, &text, sizeof text);
        buffer->size += sizeof text - zeroes;
        return;
    }
    size_t digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) digits++;
    if (!buffer_reserve(buffer, digits)) return;
    char *start = buffer->data + buffer->size;
    buffer->size += digits;
    for (; digits; value /= 10) start[--digits] = (char)('0' + value % 10);
}

/* Appends the last `count` of a number's eight digits. All eight are computed together, each in one
 * byte of a word. */
ALWAYS_INLINE void put_hex_digits(Buffer *buffer, uint32_t value, size_t count) {
    uint64_t spread = (value | (uint64_t)value << 16) & 0x0000ffff0000ffff;
    spread = (spread | spread << 8) & 0x00ff00ff00ff00ff;
    spread = (spread | spread << 4) & 0x0f0f0f0f0f0f0f0f;
    uint64_t is_letter = (spread + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    uint64_t text =
        htobe64((spread + '0' * EACH_BYTE + ('a' - '0' - 10) * is_letter) << 8 * (8 - count));
    if (!buffer_reserve(buffer, sizeof text)) return;
    memcpy(buffer->data + buffer->size, &text, sizeof text);
    buffer->size += count;
}

void buffer_hex(Buffer *buffer, uint64_t value, unsigned least_digits) {
    size_t digits = MAX((unsigned)(67 - __builtin_clzll(value | 1)) / 4, least_digits);
    if (digits > 16) buffer_repeat(buffer, '0', digits - 16);
    if (digits > 8) put_hex_digits(buffer, (uint32_t)(value >> 32), MIN(digits - 8, 8));
    put_hex_digits(buffer, (uint32_t)value, MIN(digits, 8));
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
