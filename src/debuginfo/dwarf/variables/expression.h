/* Location expressions (sections 2.5 and 2.6), as far as they say "a register plus a constant".
 * Others are stepped over, and their pieces left out. */
#pragma once

#include "debuginfo/declarations/reader.h"
#include "debuginfo/dwarf/unit.h"

/* In place of a register's number. */
enum { BASE_NONE = -1, BASE_FRAME = -2 /* DW_AT_frame_base */, BASE_CFA = -3 };

typedef struct {
    StorageKind kind;
    int base;
    int64_t offset;
    uint32_t piece_offset, piece_size;
} LocationPiece;

/* Takes the next piece that is understood from `expression`. `piece` starts zeroed, and is kept
 * between calls. False at the end. */
bool expression_next_piece(const DwarfUnit *unit, Cursor *expression, LocationPiece *piece);
