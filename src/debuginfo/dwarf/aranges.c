#include "debuginfo/dwarf/aranges.h"

/* One unit's list. */
typedef struct AddressSet {
    uint64_t unit_offset;
    const uint8_t *pairs;
    uint32_t pair_count;
    uint32_t run;
    uint8_t address_size;
} AddressSet;

typedef ARRAY(AddressSet) AddressSets;

static bool read_set(const Dwarf *dwarf, uint64_t offset, DwarfExtent extent, AddressSet *set) {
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
    return COMPARE(((const AddressSet *)a)->unit_offset, ((const AddressSet *)b)->unit_offset);
}

static bool read_sets(const Dwarf *dwarf, AddressSets *sets) {
    bool sorted = true;
    DwarfExtent extent;
    for (uint64_t offset = 0; section_extent(&dwarf->image, DEBUG_ARANGES, offset, &extent);
         offset = extent.end) {
        AddressSet set;
        if (!read_set(dwarf, offset, extent, &set)) continue;
        sorted &= sets->count == 0 || array_last(sets)->unit_offset <= set.unit_offset;
        if (!array_push(sets, set)) return false;
    }
    if (!sorted) array_sort(sets, compare_units);
    return true;
}

static bool make_runs(Dwarf *dwarf, AddressSets *sets, DwarfParser *parser) {
    UnitRun *runs = arena_new(&parser->arena, UnitRun, sets->count + 1);
    uint64_t *offsets = arena_new(&parser->arena, uint64_t, sets->count + 1);
    if (!runs || !offsets) return false;

    /* The first run starts the section, whether or not its unit is listed. */
    uint32_t last = 0;
    for (size_t i = 0; i < sets->count; i++) {
        if (sets->items[i].unit_offset != offsets[last])
            offsets[++last] = sets->items[i].unit_offset;
        runs[last].is_listed = true;
        sets->items[i].run = last;
    }
    if (!(dwarf->sets = arena_copy(&parser->arena, sets->items, sets->count))) return false;
    dwarf->set_count = sets->count;
    dwarf->runs = runs;
    dwarf->run_offsets = offsets;
    dwarf->run_count = last + 1;
    return true;
}

bool aranges_read(Dwarf *dwarf, DwarfParser *parser) {
    AddressSets sets = {0};
    bool done = read_sets(dwarf, &sets) && make_runs(dwarf, &sets, parser);
    array_deinit(&sets);
    return done;
}

/* The size is passed so that a caller can make it a constant. */
ALWAYS_INLINE Range range_of(const Dwarf *dwarf, const AddressSet *set, size_t index,
                             size_t address_size) {
    Cursor pair = cursor_over(set->pairs + index * 2 * address_size, 2 * address_size,
                              dwarf->image.big_endian);
    uint64_t start = cursor_unsigned(&pair, address_size);
    return (Range){start, start + cursor_unsigned(&pair, address_size), set->run,
                   dwarf_rank(start, set->run)};
}

bool aranges_map(Dwarf *dwarf, DwarfParser *parser) {
    for (size_t number = 0; number < dwarf->set_count; number++) {
        const AddressSet *set = &dwarf->sets[number];
        for (size_t i = 0; i < set->pair_count; i++) {
            Range range = range_of(dwarf, set, i, set->address_size);
            if (dwarf_is_live(dwarf, range.start, range.end))
                range_builder_add(&parser->ranges, range);
        }
    }
    return range_builder_finish(&parser->ranges, &parser->arena, &dwarf->listed);
}

/* The first set that covers the address wins, as dwarf_rank has it. A range that starts at 0 counts
 * only if no other does, and then the last such range wins. */
UnitId aranges_scan(const Dwarf *dwarf, uint64_t address) {
    UnitId from_zero = NO_UNIT;
    for (size_t number = 0; number < dwarf->set_count; number++) {
        const AddressSet *set = &dwarf->sets[number];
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
