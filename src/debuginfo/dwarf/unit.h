/* A unit of .debug_info: its header, its root entry, and the values that depend on them. */
#pragma once

#include "debuginfo/dwarf/dwarf.h"
#include "debuginfo/dwarf/entry.h"

/* A table that is built on first use. `table` stays NULL if it can't be. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type can't have them
#define LAZY(Type)   \
    struct {         \
        Once once;   \
        Type *table; \
    }
// NOLINTEND(bugprone-macro-parentheses)

struct Unit {
    Dwarf *dwarf;
    uint64_t offset;
    Extent extent;
    atomic_bool is_damaged; /* some of it could not be read, now or in a file that it needs */

    /* From the header and the root entry. */
    Once open_once;
    bool is_open;
    Encoding encoding;
    const uint8_t *start; /* what references count from */
    Cursor entries;
    uint64_t abbrev_offset;
    uint64_t base_address, addr_base, str_offsets_base, rnglists_base, gnu_ranges_base;
    uint64_t line_offset, dwo_id;
    bool has_lines;
    uint16_t language;
    Value compile_folder, dwo_name;

    LAZY(const AbbrevTable) abbrevs;
    LAZY(Unit) split;
    LAZY(struct LineHeader) line_header;
    LAZY(struct LineTable) line_table;
    atomic_bool was_asked; /* for a line, so that a table is worth building */
    LAZY(struct FunctionTable) functions[2];
};

/* Reads the header and the root entry. Everything below needs this to have succeeded. */
bool unit_open(Unit *unit, Workspace *workspace);

/* Warns, and marks the unit as damaged. Returns false. */
bool unit_fail(Unit *unit, DwarfSectionId section, uint64_t offset, const char *message);

static inline bool unit_fail_no_memory(Unit *unit) {
    return unit_fail(unit, DEBUG_INFO, unit->offset, "out of memory");
}

/* The unit whose line program and addresses this one uses: its skeleton, or itself. */
static inline Unit *unit_skeleton(Unit *unit) {
    return unit->dwarf->skeleton ? unit->dwarf->skeleton : unit;
}

const AbbrevTable *unit_abbrevs(Unit *unit, Workspace *workspace);

/* A cursor at the entry `offset` bytes into the unit. */
static inline Cursor unit_cursor(const Unit *unit, uint64_t offset) {
    Cursor cursor = unit->entries;
    cursor_skip(&cursor, offset - (uint64_t)(cursor.at - unit->start));
    return cursor;
}

bool unit_read_root(Unit *unit, Workspace *workspace, Entry *root);
bool unit_read_entry(Unit *unit, uint64_t offset, Workspace *workspace, Entry *entry);

/* Reads the entry that a reference leads to, and returns the unit that it is in, or NULL. */
Unit *unit_follow(Unit *unit, Value reference, Workspace *workspace, Entry *entry);
/* NULL if the value is no string, or can't be found. */
const char *unit_text(Unit *unit, Value value, Workspace *workspace);
bool unit_address(Unit *unit, Value value, uint64_t *address);
