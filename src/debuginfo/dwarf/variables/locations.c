#include "debuginfo/dwarf/variables/locations.h"

/* A list does not state its size. Asking for all that follows it would inflate the rest of a
 * compressed section, so a longer list is cut here. */
#define MAX_LIST_SIZE MIB

static Cursor list_at(const DwarfImage *image, DwarfSectionId section, uint64_t offset) {
    uint64_t left = image->sections[section].size - offset;
    return section_range(image, section, offset, MIN(left, MAX_LIST_SIZE));
}

static Cursor find_list(DwarfUnit *unit, DwarfValue location, DwarfParser *parser) {
    const DwarfImage *image = &unit->dwarf->image;
    DwarfSectionId section = unit->encoding.version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS;
    if (location.kind == VALUE_NUMBER) return list_at(image, section, location.number);
    DwarfEntry root;
    if (location.kind != VALUE_LIST_INDEX || !unit_read_root(unit, parser, &root))
        return (Cursor){0};
    /* In a split unit, both kinds of list start after headers of one size. */
    uint64_t base =
        unit->dwarf->skeleton ? unit->rnglists_base : entry_number(&root, AT_LOCLISTS_BASE);
    uint64_t offset;
    if (!section_table_entry(image, section, base, location.number, unit->encoding.offset_size,
                             &offset))
        return (Cursor){0};
    return list_at(image, section, base + offset);
}

LocationList location_list_open(DwarfUnit *unit, DwarfValue location, DwarfParser *parser) {
    LocationList list = {unit, .base = unit->base_address,
                         .is_single = location.kind == VALUE_BLOCK};
    list.cursor = list.is_single
                      ? cursor_over(location.bytes, location.extra, unit->dwarf->image.big_endian)
                      : find_list(unit, location, parser);
    return list;
}

/* Each of these reads an entry, and sets `expression` if it has one. False at the list's end. */

/* DWARF 4 section 2.6.2. */
static bool read_old_entry(LocationList *list) {
    uint8_t size = list->unit->encoding.address_size;
    uint64_t start = cursor_unsigned(&list->cursor, size);
    uint64_t end = cursor_unsigned(&list->cursor, size);
    if (start == 0 && end == 0) return false;
    if (start == UINT64_MAX >> (64 - 8 * size)) {
        list->base = end;
        return true;
    }
    list->start = list->base + start;
    list->end = list->base + end;
    list->expression = cursor_take(&list->cursor, cursor_u16(&list->cursor));
    return true;
}

static uint64_t read_address(LocationList *list, bool is_indexed) {
    if (!is_indexed) return cursor_unsigned(&list->cursor, list->unit->encoding.address_size);
    uint64_t address = 0;
    DwarfValue index = value_of(VALUE_ADDRESS_INDEX, cursor_uleb(&list->cursor));
    if (!unit_address(list->unit, index, &address)) cursor_fail(&list->cursor);
    return address;
}

/* Section 7.7.3. GNU's split DWARF 4 has the first few kinds, with lengths of fixed size. */
static bool read_entry(LocationList *list) {
    Cursor *cursor = &list->cursor;
    bool is_old = list->unit->encoding.version < 5;
    uint8_t kind = cursor_u8(cursor);
    bool is_indexed = kind < DW_LLE_offset_pair;
    switch (kind) {
    case DW_LLE_base_addressx:
    case DW_LLE_base_address: list->base = read_address(list, is_indexed); return true;
    case DW_LLE_GNU_view_pair:
        cursor_uleb(cursor);
        cursor_uleb(cursor);
        return true;
    case DW_LLE_startx_endx:
    case DW_LLE_start_end:
        list->start = read_address(list, is_indexed);
        list->end = read_address(list, is_indexed);
        break;
    case DW_LLE_startx_length:
    case DW_LLE_start_length:
        list->start = read_address(list, is_indexed);
        list->end = list->start + (is_old ? cursor_u32(cursor) : cursor_uleb(cursor));
        break;
    case DW_LLE_offset_pair:
        list->start = list->base + cursor_uleb(cursor);
        list->end = list->base + cursor_uleb(cursor);
        break;
    /* It holds only where no other entry does, and no compiler writes one. */
    case DW_LLE_default_location: list->start = list->end = 0; break;
    default: return false;
    }
    list->expression = cursor_take(cursor, is_old ? cursor_u16(cursor) : cursor_uleb(cursor));
    return true;
}

bool location_list_next(LocationList *list) {
    list->expression = (Cursor){0};
    if (list->is_single) {
        list->start = 0;
        list->end = UINT64_MAX;
        list->expression = cursor_take(&list->cursor, cursor_left(&list->cursor));
        return cursor_left(&list->expression) != 0;
    }
    bool has_kinds = list->unit->encoding.version >= 5 || list->unit->dwarf->skeleton;
    while (list->cursor.at != list->cursor.end && (has_kinds ? read_entry : read_old_entry)(list))
        if (list->expression.at) return !list->cursor.failed;
    return false;
}
