#include "debuginfo/dwarf/storage.h"

static Cursor expression_of(const DwarfUnit *unit, DwarfValue value) {
    return cursor_over(value.bytes, value.extra, unit->dwarf->image.big_endian);
}

bool storage_address(DwarfUnit *unit, DwarfValue location, uint64_t *address) {
    if (location.kind != VALUE_BLOCK) return false;
    Cursor cursor = expression_of(unit, location);
    uint8_t operation = cursor_u8(&cursor);
    DwarfValue value = {0};
    if (operation == DW_OP_addr) value = form_read(&cursor, DW_FORM_addr, unit->encoding);
    if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index)
        value = form_read(&cursor, DW_FORM_addrx, unit->encoding);
    if (cursor.failed || !unit_address(unit, value, address)) return false;
    if (cursor_left(&cursor) == 0) return true;
    /* LLVM merges small variables into one. */
    if (cursor_u8(&cursor) != DW_OP_plus_uconst) return false;
    *address += cursor_uleb(&cursor);
    return !cursor.failed && cursor_left(&cursor) == 0;
}

int storage_frame_register(DwarfValue frame_base) {
    int operation = frame_base.kind == VALUE_BLOCK && frame_base.extra ? frame_base.bytes[0] : 0;
    return operation >= DW_OP_reg0 && operation <= DW_OP_reg31 ? operation - DW_OP_reg0
                                                               : NO_REGISTER;
}

static bool read_frame_offset(Cursor expression, int frame_register, int64_t *offset) {
    uint8_t operation = cursor_u8(&expression);
    if (operation != DW_OP_fbreg &&
        (frame_register == NO_REGISTER || operation != DW_OP_breg0 + frame_register))
        return false;
    *offset = cursor_sleb(&expression);
    if (cursor_left(&expression) == 1) return cursor_u8(&expression) == DW_OP_deref;
    return !expression.failed && cursor_left(&expression) == 0;
}

/* Each of these steps over an entry of a list, and gives its expression if it has one. They return
 * false at the list's end. */

/* DWARF 4 section 2.6.2. */
static bool next_in_old_list(const DwarfUnit *unit, Cursor *list, Cursor *expression) {
    uint8_t size = unit->encoding.address_size;
    uint64_t start = cursor_unsigned(list, size);
    uint64_t end = cursor_unsigned(list, size);
    if (start == 0 && end == 0) return false;
    if (start != UINT64_MAX >> (64 - 8 * size)) *expression = cursor_take(list, cursor_u16(list));
    return true;
}

/* Section 7.7.3. GNU's split DWARF 4 has the first few kinds, with lengths of fixed size. */
static bool next_in_list(const DwarfUnit *unit, Cursor *list, Cursor *expression) {
    /* The operands: an address (a), a LEB128 number (n), a length (l), the expression (e). */
    static const char *const operands[] = {
        [DW_LLE_base_addressx] = "n",    [DW_LLE_startx_endx] = "nne",
        [DW_LLE_startx_length] = "nle",  [DW_LLE_offset_pair] = "nne",
        [DW_LLE_default_location] = "e", [DW_LLE_base_address] = "a",
        [DW_LLE_start_end] = "aae",      [DW_LLE_start_length] = "ane",
        [DW_LLE_GNU_view_pair] = "nn",
    };
    bool is_old = unit->encoding.version < 5;
    uint8_t kind = cursor_u8(list);
    if (kind == DW_LLE_end_of_list || kind >= COUNT_OF(operands)) return false;
    for (const char *operand = operands[kind]; *operand; operand++) {
        if (*operand == 'a') cursor_skip(list, unit->encoding.address_size);
        else if (*operand == 'l' && is_old) cursor_u32(list);
        else if (*operand != 'e') cursor_uleb(list);
        else *expression = cursor_take(list, is_old ? cursor_u16(list) : cursor_uleb(list));
    }
    return true;
}

static Cursor open_list(DwarfUnit *unit, DwarfValue location, DwarfParser *parser) {
    const DwarfImage *image = &unit->dwarf->image;
    DwarfSectionId section = unit->encoding.version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS;
    if (location.kind == VALUE_NUMBER) return section_tail(image, section, location.number);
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
    return section_tail(image, section, base + offset);
}

bool storage_frame_offset(DwarfUnit *unit, DwarfValue location, int frame_register,
                          DwarfParser *parser, int64_t *offset) {
    if (location.kind == VALUE_BLOCK)
        return read_frame_offset(expression_of(unit, location), frame_register, offset);
    bool has_kinds = unit->encoding.version >= 5 || unit->dwarf->skeleton;
    for (Cursor list = open_list(unit, location, parser); list.at != list.end;) {
        Cursor expression = {0};
        if (!(has_kinds ? next_in_list : next_in_old_list)(unit, &list, &expression)) break;
        if (expression.at && read_frame_offset(expression, frame_register, offset)) return true;
    }
    return false;
}
