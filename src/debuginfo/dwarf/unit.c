#include "debuginfo/dwarf/unit.h"

bool unit_fail(DwarfUnit *unit, DwarfSectionId section, uint64_t offset, const char *message) {
    unit->base.is_damaged = true;
    unit_skeleton(unit)->base.is_damaged = true;
    dwarf_warn(unit->dwarf, section, offset, message);
    return false;
}

bool unit_fail_no_memory(DwarfUnit *unit) {
    unit->base.is_damaged = true;
    unit_skeleton(unit)->base.is_damaged = true;
    dwarf_warn_no_memory(unit->dwarf);
    return false;
}

bool unit_is_c(const DwarfUnit *unit) {
    switch (unit->language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_C17: return true;
    default: return false;
    }
}

/* Section 7.5.1. */
static bool read_header(DwarfUnit *unit) {
    Cursor cursor = section_content(&unit->dwarf->image, DEBUG_INFO, unit->extent);
    if (cursor.failed)
        return unit_fail(unit, DEBUG_INFO, unit->offset, "the unit can't be inflated");
    if (unit->extent.end - unit->offset > UINT32_MAX)
        return unit_fail(unit, DEBUG_INFO, unit->offset, "the unit is over the limit of 4 GiB");
    unit->start = cursor.at - (unit->extent.content - unit->offset);
    uint16_t version = cursor_u16(&cursor);
    if (version < 2 || version > 5)
        return unit_fail(unit, DEBUG_INFO, unit->offset, "the unit's DWARF version is not 2 to 5");

    DwarfEncoding *encoding = &unit->encoding;
    *encoding =
        (DwarfEncoding){.version = (uint8_t)version, .offset_size = unit->extent.offset_size};
    uint8_t type = unit->dwarf->holds_only_types ? DW_UT_type : DW_UT_compile;
    if (version >= 5) type = cursor_u8(&cursor);
    if (version >= 5) encoding->address_size = cursor_u8(&cursor);
    unit->abbrev_offset = cursor_unsigned(&cursor, encoding->offset_size);
    if (version < 5) encoding->address_size = cursor_u8(&cursor);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile) unit->dwo_id = cursor_u64(&cursor);
    if (type == DW_UT_type || type == DW_UT_split_type) {
        unit->signature = cursor_u64(&cursor);
        unit->type_offset = cursor_unsigned(&cursor, encoding->offset_size);
    }
    unit->entries = cursor;
    if (cursor.failed || encoding->address_size == 0 || encoding->address_size > 8)
        return unit_fail(unit, DEBUG_INFO, unit->offset, "the unit's header is damaged");
    return true;
}

const AbbrevTable *unit_abbrevs(DwarfUnit *unit, DwarfParser *parser) {
    if (once_begin(&unit->abbrevs.once)) {
        Cursor cursor = section_tail(&unit->dwarf->image, DEBUG_ABBREV, unit->abbrev_offset);
        unit->abbrevs.table = abbrev_table_read(&cursor, unit->encoding, parser);
        if (cursor.failed)
            unit_fail(unit, DEBUG_ABBREV, unit->abbrev_offset, "the abbreviations are cut short");
        else if (!unit->abbrevs.table) unit_fail_no_memory(unit);
        once_end(&unit->abbrevs.once);
    }
    return unit->abbrevs.table;
}

bool unit_read_entry(DwarfUnit *unit, uint64_t offset, DwarfParser *parser, DwarfEntry *entry) {
    const AbbrevTable *abbrevs = unit_abbrevs(unit, parser);
    if (!abbrevs) return false;
    Cursor cursor = unit_cursor(unit, offset);
    const Abbrev *abbrev = abbrev_find(*abbrevs, cursor_uleb(&cursor));
    if (abbrev && !entry_read(cursor, abbrev, unit->encoding, entry).failed) return true;
    unit_fail(unit, DEBUG_INFO, unit->offset + offset, "the entry is damaged");
    return false;
}

bool unit_read_root(DwarfUnit *unit, DwarfParser *parser, DwarfEntry *root) {
    /* LLVM puts the root's abbreviation first. Its units are the ones that must all be opened to
     * find an address, and this spares reading all their tables. */
    Cursor cursor = unit->entries;
    Cursor table = section_tail(&unit->dwarf->image, DEBUG_ABBREV, unit->abbrev_offset);
    Abbrev first;
    if (abbrev_read(&table, unit->encoding, &first) && first.code == cursor_uleb(&cursor) &&
        !entry_read(cursor, &first, unit->encoding, root).failed)
        return true;
    return unit_read_entry(unit, (uint64_t)(unit->entries.at - unit->start), parser, root);
}

static void adopt_root(DwarfUnit *unit, const DwarfEntry *root) {
    unit->addr_base = entry_number(root, AT_ADDR_BASE);
    unit->str_offsets_base = entry_number(root, AT_STR_OFFSETS_BASE);
    unit->rnglists_base = entry_number(root, AT_RNGLISTS_BASE);
    unit->gnu_ranges_base = entry_number(root, AT_GNU_RANGES_BASE);
    unit->has_lines = entry_has(root, AT_STMT_LIST);
    unit->line_offset = entry_number(root, AT_STMT_LIST);
    unit->language = (uint16_t)entry_number(root, AT_LANGUAGE);
    unit->compile_folder = entry_value(root, AT_COMP_DIR);
    unit->dwo_name = entry_value(root, AT_DWO_NAME);
    if (entry_has(root, AT_DWO_ID)) unit->dwo_id = entry_number(root, AT_DWO_ID);

    const DwarfUnit *skeleton = unit->dwarf->skeleton;
    if (!skeleton) {
        unit_address(unit, entry_value(root, AT_LOW_PC), &unit->base_address);
        return;
    }
    unit->base_address = skeleton->base_address;
    if (unit->encoding.version >= 5) {
        /* A split unit's tables start right after their headers (section 7.3.2.2). */
        uint64_t length_size = unit->extent.content - unit->offset;
        unit->str_offsets_base = length_size + 4;
        unit->rnglists_base = length_size + 8;
    }
}

bool unit_open(DwarfUnit *unit, DwarfParser *parser) {
    if (once_begin(&unit->open_once)) {
        DwarfEntry root;
        /* Where it has dropped all of a unit's code, Xcode's dsymutil leaves only the header. */
        unit->is_open =
            read_header(unit) && cursor_left(&unit->entries) && unit_read_root(unit, parser, &root);
        if (unit->is_open) adopt_root(unit, &root);
        once_end(&unit->open_once);
    }
    return unit->is_open;
}

static Dwarf *supplement_for(DwarfUnit *unit, DwarfParser *parser) {
    Dwarf *supplement = dwarf_supplement(unit->dwarf, parser);
    if (!supplement) unit->base.is_damaged = true;
    return supplement;
}

DwarfUnit *unit_follow(DwarfUnit *unit, DwarfValue reference, DwarfParser *parser,
                       DwarfEntry *entry) {
    DwarfUnit *target = unit;
    uint64_t offset = reference.number;
    if (reference.kind == VALUE_FILE_REFERENCE || reference.kind == VALUE_SUPPLEMENT_REFERENCE) {
        Dwarf *dwarf =
            reference.kind == VALUE_FILE_REFERENCE ? unit->dwarf : supplement_for(unit, parser);
        if (!dwarf) return NULL;
        target = dwarf_unit_holding(dwarf, offset, parser);
        if (!target) {
            unit_fail(unit, DEBUG_INFO, unit->offset, "a reference leads to no unit");
            return NULL;
        }
        offset -= target->offset;
    } else if (reference.kind != VALUE_UNIT_REFERENCE) {
        return NULL;
    }
    return unit_read_entry(target, offset, parser, entry) ? target : NULL;
}

const char *unit_text(DwarfUnit *unit, DwarfValue value, DwarfParser *parser) {
    const Dwarf *dwarf = unit->dwarf;
    DwarfSectionId section = DEBUG_STR;
    uint64_t offset = value.number;
    switch (value.kind) {
    case VALUE_TEXT: return value.text;
    case VALUE_STR_OFFSET: break;
    case VALUE_LINE_STR_OFFSET: section = DEBUG_LINE_STR; break;
    case VALUE_SUPPLEMENT_STR_OFFSET:
        if (!(dwarf = supplement_for(unit, parser))) return NULL;
        break;
    case VALUE_STR_INDEX:
        if (!section_table_entry(&dwarf->image, DEBUG_STR_OFFSETS, unit->str_offsets_base,
                                 value.number, unit->encoding.offset_size, &offset))
            offset = UINT64_MAX;
        break;
    default: return NULL;
    }
    const char *text = section_text(&dwarf->image, section, offset);
    if (!text) unit_fail(unit, DEBUG_INFO, unit->offset, "a string is out of bounds");
    return text;
}

bool unit_address(DwarfUnit *unit, DwarfValue value, uint64_t *address) {
    if (value.kind == VALUE_ADDRESS) *address = value.number;
    if (value.kind != VALUE_ADDRESS_INDEX) return value.kind == VALUE_ADDRESS;

    DwarfUnit *skeleton = unit_skeleton(unit);
    if (!section_table_entry(&skeleton->dwarf->image, DEBUG_ADDR, skeleton->addr_base, value.number,
                             unit->encoding.address_size, address))
        return unit_fail(skeleton, DEBUG_ADDR, skeleton->addr_base, "an index is out of bounds");
    *address += value.extra;
    return true;
}
