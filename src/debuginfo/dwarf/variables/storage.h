/* Where a variable is stored (section 2.6), if that is a fixed address or a place in the frame. */
#pragma once

#include "debuginfo/dwarf/unit.h"

#define NO_REGISTER (-1)

bool storage_address(DwarfUnit *unit, DwarfValue location, uint64_t *address);

/* The register that a function's DW_AT_frame_base names, or NO_REGISTER. */
int storage_frame_register(DwarfValue frame_base);
/* A variable's offset from the frame's base. If it has a list of locations, the first that is in
 * the frame counts. */
bool storage_frame_offset(DwarfUnit *unit, DwarfValue location, int frame_register,
                          DwarfParser *parser, int64_t *offset);
