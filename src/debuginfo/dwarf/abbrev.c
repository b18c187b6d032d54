#include "debuginfo/dwarf/abbrev.h"

/* A form's layout is 0 if we have no plan for it, else one of these. */
#define FIXED(size) (1 + (size))
#define VARYING(step) (0x80 + (step))
#define FORM_COUNT (DW_FORM_addrx4 + 1)

typedef struct {
    uint8_t of[FORM_COUNT];
} FormLayouts;

static FormLayouts layouts_for(DwarfEncoding encoding) {
    uint8_t address = (uint8_t)FIXED(encoding.address_size);
    uint8_t offset = (uint8_t)FIXED(encoding.offset_size);
    // clang-format off
    return (FormLayouts){{
        [DW_FORM_flag_present] = FIXED(0), [DW_FORM_implicit_const] = FIXED(0),
        [DW_FORM_data1] = FIXED(1), [DW_FORM_ref1] = FIXED(1), [DW_FORM_flag] = FIXED(1),
        [DW_FORM_data2] = FIXED(2), [DW_FORM_ref2] = FIXED(2),
        [DW_FORM_data4] = FIXED(4), [DW_FORM_ref4] = FIXED(4), [DW_FORM_ref_sup4] = FIXED(4),
        [DW_FORM_data8] = FIXED(8), [DW_FORM_ref8] = FIXED(8), [DW_FORM_ref_sup8] = FIXED(8),
        [DW_FORM_ref_sig8] = FIXED(8), [DW_FORM_data16] = FIXED(16),
        [DW_FORM_strx1] = FIXED(1), [DW_FORM_addrx1] = FIXED(1),
        [DW_FORM_strx2] = FIXED(2), [DW_FORM_addrx2] = FIXED(2),
        [DW_FORM_strx3] = FIXED(3), [DW_FORM_addrx3] = FIXED(3),
        [DW_FORM_strx4] = FIXED(4), [DW_FORM_addrx4] = FIXED(4),
        [DW_FORM_addr] = address, [DW_FORM_ref_addr] = encoding.version == 2 ? address : offset,
        [DW_FORM_sec_offset] = offset, [DW_FORM_strp] = offset,
        [DW_FORM_line_strp] = offset, [DW_FORM_strp_sup] = offset,
        [DW_FORM_udata] = VARYING(STEP_LEB128), [DW_FORM_sdata] = VARYING(STEP_LEB128),
        [DW_FORM_strx] = VARYING(STEP_LEB128), [DW_FORM_addrx] = VARYING(STEP_LEB128),
        [DW_FORM_loclistx] = VARYING(STEP_LEB128), [DW_FORM_rnglistx] = VARYING(STEP_LEB128),
        [DW_FORM_ref_udata] = VARYING(STEP_LEB128), [DW_FORM_string] = VARYING(STEP_TEXT),
        [DW_FORM_exprloc] = VARYING(STEP_BLOCK), [DW_FORM_block] = VARYING(STEP_BLOCK),
        [DW_FORM_block1] = VARYING(STEP_BLOCK1),
    }};
    // clang-format on
}

ALWAYS_INLINE unsigned layout_of(const FormLayouts *layouts, uint64_t form) {
    if (LIKELY(form < FORM_COUNT)) return layouts->of[form];
    if (form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index)
        return VARYING(STEP_LEB128);
    if (form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt)
        return layouts->of[DW_FORM_strp];
    return 0;
}

ALWAYS_INLINE void add_step(Abbrev *abbrev, size_t fixed, unsigned layout) {
    if (layout && abbrev->step_count < ABBREV_MAX_STEPS && fixed <= UINT8_MAX) {
        abbrev->steps[abbrev->step_count].fixed = (uint8_t)fixed;
        abbrev->steps[abbrev->step_count++].kind = (uint8_t)(layout - VARYING(0));
    } else {
        abbrev->step_count = ABBREV_UNPLANNED;
    }
}

ALWAYS_INLINE void plan_attributes(Cursor *cursor, const FormLayouts *layouts, Abbrev *abbrev) {
    size_t fixed = 0;
    size_t sibling = SIZE_MAX; /* its place among the fixed bytes */
    bool has_code = false;
    for (;;) {
        uint64_t name = cursor_uleb(cursor);
        uint64_t form = cursor_uleb(cursor);
        if (form == 0) break;
        if (form == DW_FORM_implicit_const) cursor_uleb(cursor);
        has_code |= (name == DW_AT_low_pc) | (name == DW_AT_ranges);
        if (name == DW_AT_sibling && form == DW_FORM_ref4) sibling = fixed;
        unsigned layout = layout_of(layouts, form);
        if (LIKELY(layout && layout < VARYING(0))) {
            fixed += layout - FIXED(0);
            continue;
        }
        add_step(abbrev, fixed, layout);
        fixed = 0;
        sibling = SIZE_MAX;
    }
    abbrev->has_code = has_code;
    abbrev->tail = (uint8_t)fixed;
    if (fixed > UINT8_MAX) abbrev->step_count = ABBREV_UNPLANNED;
    else if (sibling != SIZE_MAX) abbrev->sibling_from_end = (uint8_t)(fixed - sibling);
}

static bool read_abbrev(Cursor *cursor, const FormLayouts *layouts, Abbrev *abbrev) {
    Cursor in = *cursor;
    /* The section's last table may lack its closing zero. */
    uint64_t code = cursor_left(&in) ? cursor_uleb(&in) : 0;
    if (code == 0) return false;
    uint64_t tag = cursor_uleb(&in);
    *abbrev = (Abbrev){.code = (uint32_t)code, .tag = (uint16_t)tag};
    abbrev->has_children = cursor_u8(&in) != 0;
    abbrev->specs = in.at;
    plan_attributes(&in, layouts, abbrev);
    if (code > UINT32_MAX) cursor_fail(&in);
    *cursor = in;
    return !in.failed;
}

bool abbrev_read(Cursor *cursor, DwarfEncoding encoding, Abbrev *abbrev) {
    FormLayouts layouts = layouts_for(encoding);
    return read_abbrev(cursor, &layouts, abbrev);
}

static int compare_codes(const void *a, const void *b) {
    return COMPARE(((const Abbrev *)a)->code, ((const Abbrev *)b)->code);
}

static AbbrevTable *parse_table(Cursor *cursor, DwarfEncoding encoding, DwarfParser *parser) {
    parser->abbrevs.count = 0;
    bool sorted = true;
    FormLayouts layouts = layouts_for(encoding);
    for (Abbrev abbrev; read_abbrev(cursor, &layouts, &abbrev);) {
        sorted &= parser->abbrevs.count == 0 || array_last(&parser->abbrevs)->code < abbrev.code;
        if (!array_push(&parser->abbrevs, abbrev)) return NULL;
    }
    if (cursor->failed) return NULL;
    if (!sorted) array_sort(&parser->abbrevs, compare_codes);
    AbbrevTable table = {arena_copy(&parser->arena, parser->abbrevs.items, parser->abbrevs.count),
                         parser->abbrevs.count};
    return table.items ? arena_copy(&parser->arena, &table, 1) : NULL;
}

const AbbrevTable *abbrev_table_read(Cursor *cursor, DwarfEncoding encoding, DwarfParser *parser) {
    if (cursor->failed) return NULL;
    /* The table's place in memory, with all that its plans depend on. */
    uint64_t key = (uint64_t)(uintptr_t)cursor->at << 6 | (uint64_t)encoding.address_size << 2 |
                   (uint64_t)(encoding.offset_size == 8) << 1 | (encoding.version == 2);
    MapValue *known = map_insert(&parser->abbrev_tables, key, NULL);
    if (known && !known->pointer) known->pointer = parse_table(cursor, encoding, parser);
    return known ? known->pointer : NULL;
}

const Abbrev *abbrev_search(AbbrevTable table, uint64_t code) {
    Abbrev wanted = {.code = (uint32_t)code};
    if (table.count == 0 || code > UINT32_MAX) return NULL;
    return bsearch(&wanted, table.items, table.count, sizeof wanted, compare_codes);
}
