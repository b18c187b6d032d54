/* The addresses that an entry covers: a low and a high one, or a list in .debug_ranges or
 * .debug_rnglists (section 2.17). */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Adds the entry's ranges, with the given value and rank. */
void ranges_add(DwarfUnit *unit, const DwarfEntry *entry, uint32_t value, uint32_t rank,
                RangeMapBuilder *builder);

/* Adds the entry's ranges except those of discarded code, ranked so that the lowest value wins.
 * Returns how many were added. */
size_t ranges_add_live(DwarfUnit *unit, const DwarfEntry *entry, uint32_t value,
                       RangeMapBuilder *builder);
