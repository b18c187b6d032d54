/* A slice of someone else's text. It need not end in NUL, and may hold any bytes. */
#pragma once

#include "base/common.h"

#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Str;

/* A literal as a value, and as an initialiser in a static table. */
#define STR(literal) ((Str)STR_INIT(literal))
#define STR_INIT(literal) {"" literal, sizeof(literal) - 1}
/* The arguments for printf's "%.*s". */
#define STR_ARG(s) (int)(s).size, (s).data ? (s).data : ""
/* What the searches return when they find nothing. */
#define STR_NONE SIZE_MAX

/* NULL gives the empty slice. */
static inline Str str_of(const char *text) {
    return (Str){text, text ? strlen(text) : 0};
}

static inline Str str_between(const char *start, const char *end) {
    return (Str){start, (size_t)(end - start)};
}

/* The first `count` bytes, or all that there are. */
static inline Str str_take(Str s, size_t count) {
    return (Str){s.data, MIN(count, s.size)};
}

/* What follows the first `count` bytes. */
static inline Str str_skip(Str s, size_t count) {
    count = MIN(count, s.size);
    return count ? (Str){s.data + count, s.size - count} : s;
}

static inline bool str_equal(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_is(Str s, const char *text) {
    return str_equal(s, str_of(text));
}

static inline bool str_starts_with(Str s, const char *prefix) {
    Str wanted = str_of(prefix);
    return str_equal(str_take(s, wanted.size), wanted);
}

static inline bool str_ends_with(Str s, const char *suffix) {
    Str wanted = str_of(suffix);
    return s.size >= wanted.size && str_equal(str_skip(s, s.size - wanted.size), wanted);
}

/* Drops `prefix` from the front of `s` if it is there. */
static inline bool str_consume(Str *s, const char *prefix) {
    if (!str_starts_with(*s, prefix)) return false;
    *s = str_skip(*s, strlen(prefix));
    return true;
}

/* ASCII classes; unlike <ctype.h>, they ignore the locale and take a plain char. */
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* The value of a hexadecimal digit, or -1. */
static inline int hex_digit_value(char c) {
    if (is_digit(c)) return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

int str_compare(Str a, Str b);
size_t str_find(Str s, Str needle);
size_t str_find_char(Str s, char c);
size_t str_find_last_char(Str s, char c);
size_t str_find_ignoring_case(Str s, Str needle);

static inline bool str_contains(Str s, const char *needle) {
    return str_find(s, str_of(needle)) != STR_NONE;
}

Str str_trim_left(Str s);
Str str_trim_right(Str s);
Str str_trim(Str s);
/* Drops UTF-8's byte-order mark. */
Str str_skip_bom(Str s);

/* Returns what precedes the first `separator` (or all), and leaves what follows in `rest`. */
Str str_cut(Str *rest, char separator);
/* Takes the next line from `rest`, without its LF or CRLF. False when nothing is left. */
bool str_next_line(Str *rest, Str *line);

/* Takes digits from the front of `s`. False, with `s` unchanged, if there are none or too many. */
bool str_consume_decimal(Str *s, uint64_t *value);
bool str_consume_hex(Str *s, uint64_t *value);
/* The whole of `s` as a decimal number. */
bool str_to_decimal(Str s, uint64_t *value);
/* An address as people type it: hexadecimal, with or without 0x, with white space around it. */
bool str_to_address(Str s, uint64_t *address);

/* The size of the well-formed UTF-8 sequence that starts `s`, or 0. */
size_t utf8_sequence_size(Str s);
