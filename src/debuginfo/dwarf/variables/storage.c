#include "debuginfo/dwarf/variables/storage.h"

#include "debuginfo/dwarf/variables/locations.h"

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

bool storage_frame_offset(DwarfUnit *unit, DwarfValue location, int frame_register,
                          DwarfParser *parser, int64_t *offset) {
    for (LocationList list = location_list_open(unit, location, parser); location_list_next(&list);)
        if (read_frame_offset(list.expression, frame_register, offset)) return true;
    return false;
}
