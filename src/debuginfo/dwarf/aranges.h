/* .debug_aranges (section 6.1.2): the quick way from an address to its unit. */
#pragma once

#include "debuginfo/dwarf/dwarf.h"

/* Sets the file's runs. A missing or damaged table only makes the runs longer. False when memory
 * runs out. */
bool aranges_read(Dwarf *dwarf, DwarfParser *parser);

/* Sets `listed`. False when memory runs out. */
bool aranges_map(Dwarf *dwarf, DwarfParser *parser);
/* What `listed` would say of one address. */
UnitId aranges_scan(const Dwarf *dwarf, uint64_t address);
