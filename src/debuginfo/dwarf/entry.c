#include "debuginfo/dwarf/entry.h"

static const uint8_t standard_attributes[] = {
    [DW_AT_name] = AT_NAME,
    [DW_AT_linkage_name] = AT_LINKAGE_NAME,
    [DW_AT_low_pc] = AT_LOW_PC,
    [DW_AT_high_pc] = AT_HIGH_PC,
    [DW_AT_ranges] = AT_RANGES,
    [DW_AT_abstract_origin] = AT_ABSTRACT_ORIGIN,
    [DW_AT_specification] = AT_SPECIFICATION,
    [DW_AT_decl_file] = AT_DECL_FILE,
    [DW_AT_decl_line] = AT_DECL_LINE,
    [DW_AT_call_file] = AT_CALL_FILE,
    [DW_AT_call_line] = AT_CALL_LINE,
    [DW_AT_call_column] = AT_CALL_COLUMN,
    [DW_AT_stmt_list] = AT_STMT_LIST,
    [DW_AT_comp_dir] = AT_COMP_DIR,
    [DW_AT_producer] = AT_PRODUCER,
    [DW_AT_language] = AT_LANGUAGE,
    [DW_AT_addr_base] = AT_ADDR_BASE,
    [DW_AT_str_offsets_base] = AT_STR_OFFSETS_BASE,
    [DW_AT_rnglists_base] = AT_RNGLISTS_BASE,
    [DW_AT_dwo_name] = AT_DWO_NAME,
    [DW_AT_location] = AT_LOCATION,
    [DW_AT_frame_base] = AT_FRAME_BASE,
    [DW_AT_loclists_base] = AT_LOCLISTS_BASE,
    [DW_AT_type] = AT_TYPE,
    [DW_AT_byte_size] = AT_BYTE_SIZE,
    [DW_AT_count] = AT_ELEMENT_COUNT,
    [DW_AT_lower_bound] = AT_LOWER_BOUND,
    [DW_AT_upper_bound] = AT_UPPER_BOUND,
    [DW_AT_bit_offset] = AT_BIT_OFFSET,
    [DW_AT_bit_size] = AT_BIT_SIZE,
    [DW_AT_const_value] = AT_CONST_VALUE,
    [DW_AT_artificial] = AT_ARTIFICIAL,
    [DW_AT_data_member_location] = AT_MEMBER_LOCATION,
    [DW_AT_declaration] = AT_DECLARATION,
    [DW_AT_encoding] = AT_ENCODING,
    [DW_AT_vtable_elem_location] = AT_VTABLE_SLOT,
    [DW_AT_signature] = AT_SIGNATURE,
    [DW_AT_data_bit_offset] = AT_DATA_BIT_OFFSET,
    [DW_AT_external] = AT_EXTERNAL,
    [DW_AT_noreturn] = AT_NORETURN,
    [DW_AT_import] = AT_IMPORT,
};

static AttributeId attribute_id(uint64_t name) {
    if (name < COUNT_OF(standard_attributes)) return standard_attributes[name];
    switch (name) {
    case DW_AT_MIPS_linkage_name: return AT_LINKAGE_NAME;
    case DW_AT_GNU_discriminator: return AT_DISCRIMINATOR;
    case DW_AT_GNU_addr_base: return AT_ADDR_BASE;
    case DW_AT_GNU_ranges_base: return AT_GNU_RANGES_BASE;
    case DW_AT_GNU_dwo_name: return AT_DWO_NAME;
    case DW_AT_GNU_dwo_id: return AT_DWO_ID;
    case DW_AT_LLVM_tag_offset: return AT_TAG_OFFSET;
    default: return AT_IGNORED;
    }
}

/* abbrev_read has checked that the specs end in bounds, so these need no cursor. */
ALWAYS_INLINE uint64_t next_spec_number(const uint8_t **specs) {
    if (LIKELY(**specs < 0x80)) return *(*specs)++;
    const uint8_t *start = *specs;
    while (*(*specs)++ & 0x80) continue;
    Cursor number = cursor_over(start, (size_t)(*specs - start), false);
    return cursor_uleb(&number);
}

ALWAYS_INLINE DwarfValue next_implicit_constant(const uint8_t **specs) {
    const uint8_t *start = *specs;
    next_spec_number(specs);
    Cursor number = cursor_over(start, (size_t)(*specs - start), false);
    return value_of(VALUE_NUMBER, (uint64_t)cursor_sleb(&number));
}

Cursor entry_read(Cursor cursor, const Abbrev *abbrev, DwarfEncoding encoding, DwarfEntry *entry) {
    uint64_t present = 0;
    for (const uint8_t *specs = abbrev->specs;;) {
        AttributeId id = attribute_id(next_spec_number(&specs));
        uint64_t form = next_spec_number(&specs);
        if (form == 0) break;
        entry->values[id] = form == DW_FORM_implicit_const ? next_implicit_constant(&specs)
                                                           : form_read(&cursor, form, encoding);
        present |= (uint64_t)1 << id;
    }
    entry->tag = abbrev->tag;
    entry->present = cursor.failed ? 0 : present;
    return cursor;
}
