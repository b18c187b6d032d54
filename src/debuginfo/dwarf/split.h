/* Split DWARF (section 7.3.2): a skeleton unit's entries are in a .dwo file or a .dwp package. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* The unit that holds `unit`'s functions: its split unit if it has one that can be found, else
 * itself. */
DwarfUnit *split_unit_or_self(DwarfUnit *unit, DwarfParser *parser);

/* The type unit that a package has for a signature, or NULL. `split` is a split unit's file. */
DwarfUnit *split_type_unit(Dwarf *split, uint64_t signature, DwarfParser *parser);
/* Steps through the signatures that the package has, with `slot` starting at 0. */
bool split_next_type_signature(Dwarf *split, uint64_t *slot, uint64_t *signature);
