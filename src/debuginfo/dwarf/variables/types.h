/* Types (chapter 5), as far as their sizes. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* The size of a variable's type. An array's dimension counts as 1 unless it is a constant. */
bool variable_size(DwarfUnit *unit, const DwarfEntry *variable, DwarfParser *parser,
                   uint64_t *size);
