#include "debuginfo/dwarf/ranges.h"

typedef struct {
    DwarfUnit *unit;
    RangeMapBuilder *builder;
    uint32_t value, rank;
    uint64_t base;
    bool base_is_dead;
} ListReader;

static void add(ListReader *reader, uint64_t start, uint64_t end) {
    range_builder_add(reader->builder, (Range){start, end, reader->value, reader->rank});
}

static void add_relative(ListReader *reader, uint64_t start, uint64_t end) {
    if (!reader->base_is_dead) add(reader, reader->base + start, reader->base + end);
}

static uint64_t all_ones(const DwarfUnit *unit) {
    return UINT64_MAX >> (64 - 8 * unit->encoding.address_size);
}

/* DWARF 4 section 2.17.3. */
static void read_old_list(ListReader *reader, uint64_t offset) {
    DwarfUnit *owner = unit_skeleton(reader->unit);
    if (owner != reader->unit) offset += owner->gnu_ranges_base;
    Cursor cursor = section_tail(&owner->dwarf->image, DEBUG_RANGES, offset);
    for (;;) {
        uint64_t start = cursor_unsigned(&cursor, owner->encoding.address_size);
        uint64_t end = cursor_unsigned(&cursor, owner->encoding.address_size);
        if (cursor.failed || (start == 0 && end == 0)) break;
        if (start == all_ones(owner)) {
            /* Here linkers mark discarded code with 1, since 0 would end the list. */
            reader->base = end;
            reader->base_is_dead = end == 1 || end >= all_ones(owner) - 1;
        } else {
            add_relative(reader, start, end);
        }
    }
    if (cursor.failed) unit_fail(owner, DEBUG_RANGES, offset, "the range list is cut short");
}

static uint64_t read_address(ListReader *reader, Cursor *cursor, bool is_indexed) {
    if (!is_indexed) return cursor_unsigned(cursor, reader->unit->encoding.address_size);
    uint64_t address = 0;
    if (!unit_address(reader->unit, value_of(VALUE_ADDRESS_INDEX, cursor_uleb(cursor)), &address))
        cursor_fail(cursor);
    return address;
}

/* Section 7.25. Returns false at the end of the list. */
static bool read_list_entry(ListReader *reader, Cursor *cursor) {
    uint8_t kind = cursor_u8(cursor);
    bool is_indexed = kind < DW_RLE_offset_pair;
    uint64_t start;
    switch (kind) {
    case DW_RLE_end_of_list: return false;
    case DW_RLE_offset_pair:
        start = cursor_uleb(cursor);
        add_relative(reader, start, cursor_uleb(cursor));
        return true;
    case DW_RLE_base_address:
    case DW_RLE_base_addressx:
        reader->base = read_address(reader, cursor, is_indexed);
        reader->base_is_dead =
            reader->base == all_ones(reader->unit) ||
            (reader->base == 0 &&
             range_map_find(&reader->unit->dwarf->info->base.host->code, 0) == RANGE_NONE);
        return true;
    case DW_RLE_start_end:
    case DW_RLE_startx_endx:
        start = read_address(reader, cursor, is_indexed);
        add(reader, start, read_address(reader, cursor, is_indexed));
        return true;
    case DW_RLE_start_length:
    case DW_RLE_startx_length:
        start = read_address(reader, cursor, is_indexed);
        add(reader, start, start + cursor_uleb(cursor));
        return true;
    default: cursor_fail(cursor); return false;
    }
}

static void read_list(ListReader *reader, DwarfValue list) {
    DwarfUnit *unit = reader->unit;
    const DwarfImage *image = &unit->dwarf->image;
    uint64_t offset = list.number;
    if (list.kind == VALUE_LIST_INDEX) {
        bool found = section_table_entry(image, DEBUG_RNGLISTS, unit->rnglists_base, list.number,
                                         unit->encoding.offset_size, &offset);
        offset = found ? offset + unit->rnglists_base : UINT64_MAX;
    }
    Cursor cursor = section_tail(image, DEBUG_RNGLISTS, offset);
    while (read_list_entry(reader, &cursor)) continue;
    if (cursor.failed) unit_fail(unit, DEBUG_RNGLISTS, offset, "the range list is damaged");
}

void ranges_add(DwarfUnit *unit, const DwarfEntry *entry, uint32_t value, uint32_t rank,
                RangeMapBuilder *builder) {
    ListReader reader = {unit, builder, value, rank, .base = unit->base_address};
    DwarfValue list = entry_value(entry, AT_RANGES);
    if (list.kind == VALUE_NUMBER || list.kind == VALUE_LIST_INDEX) {
        if (unit->encoding.version >= 5) read_list(&reader, list);
        else read_old_list(&reader, list.number);
        return;
    }
    uint64_t low;
    uint64_t high;
    DwarfValue high_value = entry_value(entry, AT_HIGH_PC);
    if (!unit_address(unit, entry_value(entry, AT_LOW_PC), &low)) return;
    if (high_value.kind == VALUE_NUMBER) add(&reader, low, low + high_value.number);
    else if (unit_address(unit, high_value, &high)) add(&reader, low, high);
}

size_t ranges_add_live(DwarfUnit *unit, const DwarfEntry *entry, uint32_t value,
                       RangeMapBuilder *builder) {
    size_t first = builder->ranges.count;
    ranges_add(unit, entry, value, 0, builder);
    size_t kept = first;
    for (size_t i = first; i < builder->ranges.count; i++) {
        Range range = builder->ranges.items[i];
        range.rank = dwarf_rank(range.start, value);
        if (dwarf_is_live(unit->dwarf, range.start, range.end))
            builder->ranges.items[kept++] = range;
    }
    builder->ranges.count = kept;
    return kept - first;
}
