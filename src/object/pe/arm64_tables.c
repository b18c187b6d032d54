/* The data that MSVC puts among ARM64 code, after the function that reads it. Nothing in the file
 * marks it, so it is found from the instructions that do:
 *
 *     ldr x8, LITERAL
 *     cmp w10, #LAST; b.hi ...; adr x9, TABLE; ldrsb x8, [x9, w10, uxtw] */
#include "object/pe/file.h"

/* How many instructions before the `adr` its bound may be checked. */
#define MAX_LEAD 6

/* These count words from the start of the section. */
typedef struct {
    size_t start, count;
} WordRun;

static uint32_t word_at(Str code, size_t index) {
    return pe_u32_at(code, 4 * index);
}

/* The word that an instruction's 19 bits of distance lead to, if that is a later one; else 0. */
static size_t place_ahead(size_t index, uint32_t word) {
    uint32_t distance = word >> 5 & 0x7ffff;
    return distance && !(distance >> 18) ? index + distance : 0;
}

static WordRun find_literal(size_t index, uint32_t word) {
    enum { IS_VECTOR = 1 << 26, PREFETCH = 3 };
    uint32_t kind = word >> 30;
    if ((word & 0x3b000000) != 0x18000000 || kind == PREFETCH) return (WordRun){0};
    return (WordRun){place_ahead(index, word), word & IS_VECTOR ? 1U << kind : 1 + (kind == 1)};
}

static WordRun find_table(Str code, size_t index, uint32_t word) {
    if ((word & 0xff000000) != 0x10000000) return (WordRun){0};
    uint32_t load = word_at(code, index + 1);
    if ((load & 0x3f200c00) != 0x38200800 || (load >> 5 & 31) != (word & 31)) return (WordRun){0};
    for (size_t at = index; at-- > index - MIN(index, MAX_LEAD);) {
        uint32_t compare = word_at(code, at);
        if ((compare & 0x7fc0001f) != 0x7100001f) continue;
        size_t size = ((size_t)(compare >> 10 & 0xfff) + 1) << (load >> 30);
        return (WordRun){place_ahead(index, word), (size + 3) / 4};
    }
    return (WordRun){0};
}

void pe_find_arm64_tables(const ObjectSection *section, RangeMapBuilder *ranges, Range like) {
    Str code = section->bytes;
    size_t count = code.size / 4;
    /* Data must not be read as an instruction that points to more. */
    bool *is_data = calloc(count + 1, sizeof *is_data);
    ranges->failed |= !is_data;
    for (size_t i = 0; is_data && i < count; i++) {
        if (is_data[i]) continue;
        WordRun data = find_literal(i, word_at(code, i));
        if (!data.start) data = find_table(code, i, word_at(code, i));
        if (!data.start || !fits_within(data.start, data.count, count)) continue;
        memset(is_data + data.start, true, data.count);
        like.start = section->address + 4 * data.start;
        like.end = like.start + 4 * data.count;
        range_builder_add(ranges, like);
    }
    free(is_data);
}
