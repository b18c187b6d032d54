/* .debug_abbrev (section 7.5.3). Most entries are only stepped over, so each abbreviation is
 * compiled into the shortest way to do that. */
#pragma once

#include "debuginfo/dwarf/form.h"
#include "debuginfo/dwarf/parser.h"

#define ABBREV_MAX_STEPS 6
/* As a step count: no plan fits, so each attribute must be read. */
#define ABBREV_UNPLANNED UINT8_MAX

typedef enum { STEP_LEB128, STEP_TEXT, STEP_BLOCK, STEP_BLOCK1 } AbbrevStepKind;

typedef struct Abbrev {
    const uint8_t *specs; /* its names and forms, which are known to end in bounds */
    uint32_t code;
    uint16_t tag;
    bool has_children;
    bool has_code; /* DW_AT_low_pc or DW_AT_ranges */
    /* A step is some fixed bytes and one value whose size varies. `tail` bytes follow the last. */
    uint8_t step_count, tail;
    struct {
        uint8_t fixed, kind;
    } steps[ABBREV_MAX_STEPS];
    uint8_t sibling_from_end; /* where a 4-byte DW_AT_sibling starts in the tail, or 0 */
} Abbrev;

typedef struct {
    const Abbrev *items; /* sorted by code */
    size_t count;
} AbbrevTable;

/* Reads one abbreviation. False at the table's end, or with the cursor failed. */
bool abbrev_read(Cursor *cursor, DwarfEncoding encoding, Abbrev *abbrev);

/* The table that starts at the cursor. NULL with the cursor failed, or when memory runs out. */
const AbbrevTable *abbrev_table_read(Cursor *cursor, DwarfEncoding encoding, DwarfParser *parser);

const Abbrev *abbrev_search(AbbrevTable table, uint64_t code);

/* Producers number from 1 with no gaps, nearly always. */
ALWAYS_INLINE const Abbrev *abbrev_find(AbbrevTable table, uint64_t code) {
    if (LIKELY(code - 1 < table.count && table.items[code - 1].code == code))
        return &table.items[code - 1];
    return abbrev_search(table, code);
}
