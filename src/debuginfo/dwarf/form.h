/* Attribute values and the forms that encode them (section 7.5.6). */
#pragma once

#include "base/cursor.h"
#include "debuginfo/dwarf/constants.h"

/* What the sizes of forms depend on. */
typedef struct {
    uint8_t version, address_size, offset_size;
} DwarfEncoding;

typedef enum {
    VALUE_OTHER, /* stepped over */
    VALUE_NUMBER,
    VALUE_ADDRESS,
    VALUE_ADDRESS_INDEX, /* `extra` is added to the address */
    VALUE_LIST_INDEX,
    VALUE_UNIT_REFERENCE,
    VALUE_FILE_REFERENCE,
    VALUE_SUPPLEMENT_REFERENCE,
    VALUE_SIGNATURE, /* of a type unit */
    VALUE_TEXT,
    VALUE_STR_OFFSET,
    VALUE_LINE_STR_OFFSET,
    VALUE_SUPPLEMENT_STR_OFFSET,
    VALUE_STR_INDEX,
    VALUE_BLOCK, /* `extra` bytes */
} DwarfValueKind;

typedef struct {
    DwarfValueKind kind;
    uint32_t extra;
    union {
        uint64_t number;
        const char *text;
        const uint8_t *bytes;
    };
} DwarfValue;

ALWAYS_INLINE DwarfValue value_of(DwarfValueKind kind, uint64_t number) {
    return (DwarfValue){.kind = kind, .number = number};
}

ALWAYS_INLINE DwarfValue read_block(Cursor *cursor, uint64_t size) {
    Cursor block = cursor_take(cursor, size);
    return (DwarfValue){VALUE_BLOCK, (uint32_t)cursor_left(&block), .bytes = block.at};
}

/* An unknown form fails the cursor, since nothing after it can be found. DW_FORM_implicit_const is
 * the caller's, as its value is in the abbreviation. One flat switch, inlined, keeps the cursor in
 * registers. */
ALWAYS_INLINE DwarfValue form_read(Cursor *cursor, uint64_t form, DwarfEncoding encoding) {
    while (UNLIKELY(form == DW_FORM_indirect)) form = cursor_uleb(cursor);
    uint8_t offset_size = encoding.offset_size;
    switch (form) {
    case DW_FORM_flag_present: return value_of(VALUE_NUMBER, 1);
    case DW_FORM_flag:
    case DW_FORM_data1: return value_of(VALUE_NUMBER, cursor_u8(cursor));
    case DW_FORM_data2: return value_of(VALUE_NUMBER, cursor_u16(cursor));
    case DW_FORM_data4: return value_of(VALUE_NUMBER, cursor_u32(cursor));
    case DW_FORM_data8: return value_of(VALUE_NUMBER, cursor_u64(cursor));
    case DW_FORM_udata: return value_of(VALUE_NUMBER, cursor_uleb(cursor));
    case DW_FORM_sdata: return value_of(VALUE_NUMBER, (uint64_t)cursor_sleb(cursor));
    case DW_FORM_sec_offset: return value_of(VALUE_NUMBER, cursor_unsigned(cursor, offset_size));

    case DW_FORM_addr:
        return value_of(VALUE_ADDRESS, cursor_unsigned(cursor, encoding.address_size));
    case DW_FORM_GNU_addr_index:
    case DW_FORM_addrx: return value_of(VALUE_ADDRESS_INDEX, cursor_uleb(cursor));
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
        return value_of(VALUE_ADDRESS_INDEX, cursor_unsigned(cursor, form - DW_FORM_addrx1 + 1));
    case DW_FORM_LLVM_addrx_offset: {
        uint64_t index = cursor_uleb(cursor);
        return (DwarfValue){VALUE_ADDRESS_INDEX, cursor_u32(cursor), .number = index};
    }
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx: return value_of(VALUE_LIST_INDEX, cursor_uleb(cursor));

    case DW_FORM_ref1: return value_of(VALUE_UNIT_REFERENCE, cursor_u8(cursor));
    case DW_FORM_ref2: return value_of(VALUE_UNIT_REFERENCE, cursor_u16(cursor));
    case DW_FORM_ref4: return value_of(VALUE_UNIT_REFERENCE, cursor_u32(cursor));
    case DW_FORM_ref8: return value_of(VALUE_UNIT_REFERENCE, cursor_u64(cursor));
    case DW_FORM_ref_udata: return value_of(VALUE_UNIT_REFERENCE, cursor_uleb(cursor));
    case DW_FORM_ref_addr:
        return value_of(
            VALUE_FILE_REFERENCE,
            cursor_unsigned(cursor, encoding.version == 2 ? encoding.address_size : offset_size));
    case DW_FORM_ref_sup4: return value_of(VALUE_SUPPLEMENT_REFERENCE, cursor_u32(cursor));
    case DW_FORM_ref_sup8: return value_of(VALUE_SUPPLEMENT_REFERENCE, cursor_u64(cursor));
    case DW_FORM_GNU_ref_alt:
        return value_of(VALUE_SUPPLEMENT_REFERENCE, cursor_unsigned(cursor, offset_size));
    case DW_FORM_ref_sig8: return value_of(VALUE_SIGNATURE, cursor_u64(cursor));

    case DW_FORM_string: return (DwarfValue){.kind = VALUE_TEXT, .text = cursor_text(cursor)};
    case DW_FORM_strp: return value_of(VALUE_STR_OFFSET, cursor_unsigned(cursor, offset_size));
    case DW_FORM_line_strp:
        return value_of(VALUE_LINE_STR_OFFSET, cursor_unsigned(cursor, offset_size));
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_strp_sup:
        return value_of(VALUE_SUPPLEMENT_STR_OFFSET, cursor_unsigned(cursor, offset_size));
    case DW_FORM_GNU_str_index:
    case DW_FORM_strx: return value_of(VALUE_STR_INDEX, cursor_uleb(cursor));
    case DW_FORM_strx1 ... DW_FORM_strx4:
        return value_of(VALUE_STR_INDEX, cursor_unsigned(cursor, form - DW_FORM_strx1 + 1));

    case DW_FORM_block1: return read_block(cursor, cursor_u8(cursor));
    case DW_FORM_block2: return read_block(cursor, cursor_u16(cursor));
    case DW_FORM_block4: return read_block(cursor, cursor_u32(cursor));
    case DW_FORM_exprloc:
    case DW_FORM_block: return read_block(cursor, cursor_uleb(cursor));
    case DW_FORM_data16: return read_block(cursor, 16);
    default: cursor_fail(cursor); return value_of(VALUE_OTHER, 0);
    }
}
