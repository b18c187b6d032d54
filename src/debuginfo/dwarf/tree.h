/* The entries as a tree, for readers that are not in a hurry. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Visits an entry and all below it, parents first. */
typedef struct {
    Unit *unit;
    Cursor cursor;
    const Abbrev *abbrev; /* of the current entry */
    uint32_t offset;      /* of the current entry, in the unit */
    size_t depth;         /* of the current entry; the first is at 0 */
    size_t next_depth;
} TreeWalk;

TreeWalk tree_walk_from(Unit *unit, uint64_t offset, Workspace *workspace);
/* Moves to the next entry. False at the end, or after a warning of damage. */
bool tree_walk_next(TreeWalk *walk);

static inline void tree_walk_read(const TreeWalk *walk, Entry *entry) {
    entry_read(walk->cursor, walk->abbrev, walk->unit->encoding, entry);
}

/* Looks for an attribute in an entry, and then in those that it completes. Returns the unit that
 * the value belongs to, or NULL if there is none. */
Unit *entry_inherit(Unit *unit, const Entry *entry, AttributeId id, Workspace *workspace,
                    Value *value);
/* DW_AT_name, found in that way, or NULL. */
const char *entry_plain_name(Unit *unit, const Entry *entry, Workspace *workspace);
