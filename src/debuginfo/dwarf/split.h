/* Split DWARF (section 7.3.2): a skeleton unit's entries are in a .dwo file or a .dwp package. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* The unit that holds `unit`'s functions: its split unit if it has one that can be found, else
 * itself. */
DwarfUnit *split_unit_or_self(DwarfUnit *unit, DwarfParser *parser);
