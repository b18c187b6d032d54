#include "dwarf/abbrev.h"

static bool step_for_form(uint64_t form, StepKind *kind) {
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_sdata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: *kind = STEP_LEB128; return true;
    case DW_FORM_string: *kind = STEP_TEXT; return true;
    case DW_FORM_exprloc:
    case DW_FORM_block: *kind = STEP_BLOCK; return true;
    case DW_FORM_block1: *kind = STEP_BLOCK1; return true;
    default: return false;
    }
}

static void plan_attribute(Abbrev *abbrev, uint64_t name, uint64_t form, Encoding encoding) {
    int size = form_size(form, encoding);
    StepKind kind;
    if (size != FORM_SIZE_VARIES && abbrev->tail + size <= UINT8_MAX) {
        abbrev->tail += (uint8_t)size;
        if (abbrev->sibling_from_end || (name == DW_AT_sibling && form == DW_FORM_ref4))
            abbrev->sibling_from_end += (uint8_t)size;
        return;
    }
    abbrev->sibling_from_end = 0;
    if (abbrev->step_count < ABBREV_MAX_STEPS && step_for_form(form, &kind)) {
        abbrev->steps[abbrev->step_count].fixed = abbrev->tail;
        abbrev->steps[abbrev->step_count++].kind = (uint8_t)kind;
        abbrev->tail = 0;
    } else {
        abbrev->step_count = ABBREV_UNPLANNED;
    }
}

bool abbrev_read(Cursor *cursor, Encoding encoding, Abbrev *abbrev) {
    Cursor in = *cursor;
    /* The section's last table may lack its closing zero. */
    uint64_t code = cursor_left(&in) ? cursor_uleb(&in) : 0;
    if (code == 0) return false;
    uint64_t tag = cursor_uleb(&in);
    *abbrev = (Abbrev){.code = (uint32_t)code, .tag = (uint16_t)tag};
    abbrev->has_children = cursor_u8(&in) != 0;
    abbrev->specs = in.at;
    for (;;) {
        uint64_t name = cursor_uleb(&in);
        uint64_t form = cursor_uleb(&in);
        if (form == 0) break;
        if (form == DW_FORM_implicit_const) cursor_sleb(&in);
        abbrev->has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
        plan_attribute(abbrev, name, form, encoding);
    }
    if (code > UINT32_MAX) cursor_fail(&in);
    *cursor = in;
    return !in.failed;
}

static int compare_codes(const void *a, const void *b) {
    return COMPARE(((const Abbrev *)a)->code, ((const Abbrev *)b)->code);
}

static AbbrevTable *parse_table(Cursor *cursor, Encoding encoding, Workspace *workspace) {
    workspace->abbrevs.count = 0;
    bool sorted = true;
    for (Abbrev abbrev; abbrev_read(cursor, encoding, &abbrev);) {
        sorted &=
            workspace->abbrevs.count == 0 || array_last(&workspace->abbrevs)->code < abbrev.code;
        if (!array_push(&workspace->abbrevs, abbrev)) return NULL;
    }
    if (cursor->failed) return NULL;
    if (!sorted) array_sort(&workspace->abbrevs, compare_codes);
    AbbrevTable table = {
        arena_copy(&workspace->arena, workspace->abbrevs.items, workspace->abbrevs.count),
        workspace->abbrevs.count};
    return table.items ? arena_copy(&workspace->arena, &table, 1) : NULL;
}

const AbbrevTable *abbrev_table_read(Cursor *cursor, Encoding encoding, Workspace *workspace) {
    if (cursor->failed) return NULL;
    /* The table's place in memory, with all that its plans depend on. */
    uint64_t key = (uint64_t)(uintptr_t)cursor->at << 6 | (uint64_t)encoding.address_size << 2 |
                   (uint64_t)(encoding.offset_size == 8) << 1 | (encoding.version == 2);
    MapValue *known = map_insert(&workspace->abbrev_tables, key, NULL);
    if (known && !known->pointer) known->pointer = parse_table(cursor, encoding, workspace);
    return known ? known->pointer : NULL;
}

const Abbrev *abbrev_search(AbbrevTable table, uint64_t code) {
    Abbrev wanted = {.code = (uint32_t)code};
    if (table.count == 0 || code > UINT32_MAX) return NULL;
    return bsearch(&wanted, table.items, table.count, sizeof wanted, compare_codes);
}
