/* The entries as a tree, for the readers whose speed matters less. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Visits an entry and all below it, parents first. */
typedef struct {
    DwarfUnit *unit;
    Cursor cursor;
    const Abbrev *abbrev; /* of the current entry */
    uint32_t offset;      /* of the current entry, in the unit */
    size_t depth;         /* of the current entry; the first is at 0 */
    size_t next_depth;
} TreeWalk;

TreeWalk tree_walk_from(DwarfUnit *unit, uint64_t offset, DwarfParser *parser);

static inline TreeWalk tree_walk_unit(DwarfUnit *unit, DwarfParser *parser) {
    return tree_walk_from(unit, (uint64_t)(unit->entries.at - unit->start), parser);
}

/* Moves to the next entry. False at the end, or after a warning of damage. */
bool tree_walk_next(TreeWalk *walk);

static inline void tree_walk_read(const TreeWalk *walk, DwarfEntry *entry) {
    entry_read(walk->cursor, walk->abbrev, walk->unit->encoding, entry);
}

/* Looks for an attribute in an entry, and then in those that it completes. Returns the unit that
 * the value belongs to, or NULL if there is none. */
DwarfUnit *entry_inherit(DwarfUnit *unit, const DwarfEntry *entry, AttributeId id,
                         DwarfParser *parser, DwarfValue *value);
/* An entry's DW_AT_name, as entry_inherit finds it, or NULL. */
const char *entry_plain_name(DwarfUnit *unit, const DwarfEntry *entry, DwarfParser *parser);

/* The unit that holds the abstract origin of the entry at `offset`, or its own if it has none. NULL
 * if a reference is damaged. */
DwarfUnit *entry_origin_unit(DwarfUnit *unit, uint64_t offset, DwarfParser *parser);
/* The name that the linker knows a function or variable by, or NULL. */
const char *entry_symbol(DwarfUnit *unit, const DwarfEntry *entry, DwarfParser *parser);
