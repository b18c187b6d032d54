#include "debuginfo/dwarf/aranges.h"

/* One unit's list. */
typedef struct AddressSet {
    uint64_t unit_offset;
    const uint8_t *pairs;
    uint32_t pair_count;
    uint32_t run;
    uint8_t address_size;
} Set;

typedef ARRAY(Set) Sets;

static bool read_set(const Dwarf *dwarf, uint64_t offset, Extent extent, Set *set) {
    Cursor cursor = section_content(&dwarf->image, DEBUG_ARANGES, extent);
    uint16_t version = cursor_u16(&cursor);
    set->unit_offset = cursor_unsigned(&cursor, extent.offset_size);
    set->address_size = cursor_u8(&cursor);
    uint8_t segment_size = cursor_u8(&cursor);
    if (version != 2 || segment_size != 0 || set->address_size == 0 || set->address_size > 8)
        return false;
    uint64_t pair_size = 2 * set->address_size;
    uint64_t header_size = extent.end - offset - cursor_left(&cursor);
    cursor_skip(&cursor, (pair_size - header_size % pair_size) % pair_size);
    /* A pair of zeroes ends the list, but discarded code leaves those too: go by the length. */
    set->pairs = cursor.at;
    set->pair_count = (uint32_t)(cursor_left(&cursor) / pair_size);
    return !cursor.failed && set->unit_offset < dwarf->image.sections[DEBUG_INFO].size;
}

static int compare_units(const void *a, const void *b) {
    return COMPARE(((const Set *)a)->unit_offset, ((const Set *)b)->unit_offset);
}

static bool read_sets(const Dwarf *dwarf, Sets *sets) {
    bool sorted = true;
    Extent extent;
    for (uint64_t offset = 0; section_extent(&dwarf->image, DEBUG_ARANGES, offset, &extent);
         offset = extent.end) {
        Set set;
        if (!read_set(dwarf, offset, extent, &set)) continue;
        sorted &= sets->count == 0 || array_last(sets)->unit_offset <= set.unit_offset;
        if (!array_push(sets, set)) return false;
    }
    if (!sorted) array_sort(sets, compare_units);
    return true;
}

static bool make_runs(Dwarf *dwarf, Sets *sets, Workspace *workspace) {
    UnitRun *runs = arena_new(&workspace->arena, UnitRun, sets->count + 1);
    uint64_t *offsets = arena_new(&workspace->arena, uint64_t, sets->count + 1);
    if (!runs || !offsets) return false;

    /* The first run starts the section, whether or not its unit is listed. */
    uint32_t last = 0;
    for (size_t i = 0; i < sets->count; i++) {
        if (sets->items[i].unit_offset != offsets[last])
            offsets[++last] = sets->items[i].unit_offset;
        runs[last].is_listed = true;
        sets->items[i].run = last;
    }
    if (!(dwarf->sets = arena_copy(&workspace->arena, sets->items, sets->count))) return false;
    dwarf->set_count = sets->count;
    dwarf->runs = runs;
    dwarf->run_offsets = offsets;
    dwarf->run_count = last + 1;
    return true;
}

bool aranges_read(Dwarf *dwarf, Workspace *workspace) {
    Sets sets = {0};
    bool done = read_sets(dwarf, &sets) && make_runs(dwarf, &sets, workspace);
    array_deinit(&sets);
    return done;
}

/* The size is passed so that a caller can make it a constant. */
ALWAYS_INLINE Range range_of(const Dwarf *dwarf, const Set *set, size_t index,
                             size_t address_size) {
    Cursor pair = cursor_over(set->pairs + index * 2 * address_size, 2 * address_size,
                              dwarf->image.big_endian);
    uint64_t start = cursor_unsigned(&pair, address_size);
    return (Range){start, start + cursor_unsigned(&pair, address_size), set->run,
                   dwarf_rank(start, set->run)};
}

bool aranges_map(Dwarf *dwarf, Workspace *workspace) {
    for (size_t number = 0; number < dwarf->set_count; number++) {
        const Set *set = &dwarf->sets[number];
        for (size_t i = 0; i < set->pair_count; i++) {
            Range range = range_of(dwarf, set, i, set->address_size);
            if (dwarf_is_live(dwarf, range.start, range.end))
                range_builder_add(&workspace->ranges, range);
        }
    }
    return range_builder_finish(&workspace->ranges, &workspace->arena, &dwarf->listed);
}

/* The sets are in order of rank, but for ranges from 0, among which the last wins. */
UnitId aranges_scan(const Dwarf *dwarf, uint64_t address) {
    UnitId from_zero = NO_UNIT;
    for (size_t number = 0; number < dwarf->set_count; number++) {
        const Set *set = &dwarf->sets[number];
        for (size_t i = 0; i < set->pair_count; i++) {
            Range range = LIKELY(set->address_size == 8)
                              ? range_of(dwarf, set, i, 8)
                              : range_of(dwarf, set, i, set->address_size);
            if (LIKELY(address - range.start >= range.end - range.start) ||
                !dwarf_is_live(dwarf, range.start, range.end))
                continue;
            if (range.start) return range.value;
            from_zero = range.value;
        }
    }
    return from_zero;
}
