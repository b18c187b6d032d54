/* The value of DW_AT_location or DW_AT_frame_base: one expression, or a list that has one for each
 * range of code (section 2.6). */
#pragma once

#include "debuginfo/dwarf/unit.h"

typedef struct {
    DwarfUnit *unit;
    Cursor cursor;
    uint64_t base;
    bool is_single;

    /* The current entry. A single expression, which holds wherever its owner is in scope, covers
     * every address. */
    uint64_t start, end;
    Cursor expression;
} LocationList;

LocationList location_list_open(DwarfUnit *unit, DwarfValue location, DwarfParser *parser);
/* Moves to the next entry that has an expression. False at the end. */
bool location_list_next(LocationList *list);
