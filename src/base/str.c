#include "base/str.h"

int str_compare(Str a, Str b) {
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : COMPARE(a.size, b.size);
}

static size_t position_in(Str s, const char *found) {
    return found ? (size_t)(found - s.data) : STR_NONE;
}

size_t str_find(Str s, Str needle) {
    if (needle.size == 0) return 0;
    return s.size ? position_in(s, memmem(s.data, s.size, needle.data, needle.size)) : STR_NONE;
}

size_t str_find_char(Str s, char c) {
    return s.size ? position_in(s, memchr(s.data, c, s.size)) : STR_NONE;
}

size_t str_find_last_char(Str s, char c) {
    return s.size ? position_in(s, memrchr(s.data, c, s.size)) : STR_NONE;
}

size_t str_find_ignoring_case(Str s, Str needle) {
    if (needle.size == 0) return 0;
    char first = (char)(needle.data[0] | 0x20);
    for (size_t start = 0; start + needle.size <= s.size; start++) {
        if ((s.data[start] | 0x20) != first) continue;
        size_t same = 0;
        while (same < needle.size && to_lower(s.data[start + same]) == to_lower(needle.data[same]))
            same++;
        if (same == needle.size) return start;
    }
    return STR_NONE;
}

Str str_trim_left(Str s) {
    size_t spaces = 0;
    while (spaces < s.size && is_space(s.data[spaces])) spaces++;
    return str_skip(s, spaces);
}

Str str_trim_right(Str s) {
    while (s.size && is_space(s.data[s.size - 1])) s.size--;
    return s;
}

Str str_trim(Str s) {
    return str_trim_right(str_trim_left(s));
}

Str str_skip_bom(Str s) {
    str_consume(&s, "\xef\xbb\xbf");
    return s;
}

Str str_cut(Str *rest, char separator) {
    Str head = str_take(*rest, str_find_char(*rest, separator));
    *rest = str_skip(*rest, head.size + 1);
    return head;
}

bool str_next_line(Str *rest, Str *line) {
    if (rest->size == 0) return false;
    *line = str_cut(rest, '\n');
    if (line->size && line->data[line->size - 1] == '\r') line->size--;
    return true;
}

bool str_consume_decimal(Str *s, uint64_t *value) {
    uint64_t sum = 0;
    size_t digits = 0;
    for (; digits < s->size && is_digit(s->data[digits]); digits++) {
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, s->data[digits] - '0', &sum))
            return false;
    }
    if (digits == 0) return false;
    *s = str_skip(*s, digits);
    *value = sum;
    return true;
}

bool str_consume_hex(Str *s, uint64_t *value) {
    /* One more than each digit's value. A table, because letters and numerals alternate at random
     * in an address, and a branch on which it is would be mispredicted. */
    static const uint8_t values[256] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
        ['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
        ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
        ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
    };
    uint64_t sum = 0;
    size_t digits = 0;
    for (; digits < s->size && values[(uint8_t)s->data[digits]]; digits++) {
        if (sum >> 60) return false;
        sum = sum << 4 | (values[(uint8_t)s->data[digits]] - 1U);
    }
    if (digits == 0) return false;
    *s = str_skip(*s, digits);
    *value = sum;
    return true;
}

bool str_to_decimal(Str s, uint64_t *value) {
    return str_consume_decimal(&s, value) && s.size == 0;
}

bool str_to_address(Str s, uint64_t *address) {
    if (UNLIKELY(!str_consume(&s, "0x"))) {
        s = str_trim_left(str_skip_bom(s));
        if (!str_consume(&s, "0x")) str_consume(&s, "0X");
    }
    return str_consume_hex(&s, address) && str_trim_left(s).size == 0;
}

/* The Unicode Standard, table 3-7. */
size_t utf8_sequence_size(Str s) {
    if (s.size == 0) return 0;
    const uint8_t *bytes = (const uint8_t *)s.data;
    uint8_t lead = bytes[0];
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    size_t size = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (s.size < size) return 0;
    for (size_t i = 1; i < size; i++)
        if ((bytes[i] & 0xc0) != 0x80) return 0;
    bool overlong = (lead == 0xe0 && bytes[1] < 0xa0) || (lead == 0xf0 && bytes[1] < 0x90);
    bool no_character = (lead == 0xed && bytes[1] > 0x9f) || (lead == 0xf4 && bytes[1] > 0x8f);
    return overlong || no_character ? 0 : size;
}
