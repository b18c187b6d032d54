/* Debugging information entries: reading the attributes that we use, and stepping over the rest. */
#pragma once

#include "debuginfo/dwarf/abbrev.h"

typedef enum {
    AT_IGNORED,
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_ABSTRACT_ORIGIN,
    AT_SPECIFICATION,
    AT_DECL_FILE,
    AT_DECL_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_CALL_COLUMN,
    AT_DISCRIMINATOR,
    AT_STMT_LIST,
    AT_COMP_DIR,
    AT_PRODUCER,
    AT_LANGUAGE,
    AT_ADDR_BASE,
    AT_STR_OFFSETS_BASE,
    AT_RNGLISTS_BASE,
    AT_GNU_RANGES_BASE,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_LOCATION,
    AT_FRAME_BASE,
    AT_LOCLISTS_BASE,
    AT_TYPE,
    AT_BYTE_SIZE,
    AT_ELEMENT_COUNT,
    AT_LOWER_BOUND,
    AT_UPPER_BOUND,
    AT_TAG_OFFSET,
    AT_EXTERNAL,
    AT_NORETURN,
    AT_IMPORT,
    AT_BIT_OFFSET,
    AT_BIT_SIZE,
    AT_CONST_VALUE,
    AT_ARTIFICIAL,
    AT_MEMBER_LOCATION,
    AT_DECLARATION,
    AT_ENCODING,
    AT_VTABLE_SLOT,
    AT_SIGNATURE,
    AT_DATA_BIT_OFFSET,
    AT_COUNT,
} AttributeId;

typedef struct {
    uint16_t tag;
    uint64_t present; /* a bit for each of `values` that is set */
    DwarfValue values[AT_COUNT];
} DwarfEntry;

static inline bool entry_has(const DwarfEntry *entry, AttributeId id) {
    return entry->present >> id & 1;
}

/* An absent attribute is VALUE_OTHER. */
static inline DwarfValue entry_value(const DwarfEntry *entry, AttributeId id) {
    return entry_has(entry, id) ? entry->values[id] : (DwarfValue){0};
}

/* 0 unless the attribute is a number. */
static inline uint64_t entry_number(const DwarfEntry *entry, AttributeId id) {
    DwarfValue value = entry_value(entry, id);
    return value.kind == VALUE_NUMBER ? value.number : 0;
}

/* The cursor is just past the entry's code. It is passed and returned by value so that the loops
 * that call this keep theirs in registers. */
Cursor entry_read(Cursor cursor, const Abbrev *abbrev, DwarfEncoding encoding, DwarfEntry *entry);

ALWAYS_INLINE void entry_skip(Cursor *cursor, const Abbrev *abbrev, DwarfEncoding encoding) {
    if (UNLIKELY(abbrev->step_count == ABBREV_UNPLANNED)) {
        DwarfEntry ignored;
        *cursor = entry_read(*cursor, abbrev, encoding, &ignored);
        return;
    }
    for (unsigned i = 0; i < abbrev->step_count; i++) {
        cursor_skip(cursor, abbrev->steps[i].fixed);
        switch (abbrev->steps[i].kind) {
        case STEP_LEB128: cursor_uleb(cursor); break;
        case STEP_TEXT: cursor_text(cursor); break;
        case STEP_BLOCK: cursor_skip(cursor, cursor_uleb(cursor)); break;
        default: cursor_skip(cursor, cursor_u8(cursor)); break;
        }
    }
    cursor_skip(cursor, abbrev->tail);
}

/* With the cursor just past an entry, jumps over its children if DW_AT_sibling says how far. */
ALWAYS_INLINE bool entry_jump_to_sibling(Cursor *cursor, const Abbrev *abbrev,
                                         const uint8_t *unit_start) {
    if (!abbrev->sibling_from_end || cursor->failed) return false;
    Cursor field = cursor_over(cursor->at - abbrev->sibling_from_end, 4, cursor->big_endian);
    uint64_t distance = cursor_u32(&field) - (uint64_t)(cursor->at - unit_start);
    if (UNLIKELY(distance > cursor_left(cursor))) return false;
    cursor->at += distance;
    return true;
}
