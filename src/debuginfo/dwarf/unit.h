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

struct DwarfUnit {
    DebugUnit base;
    Dwarf *dwarf;
    uint64_t offset;
    DwarfExtent extent;

    /* From the header and the root entry. */
    Once open_once;
    bool is_open;
    DwarfEncoding encoding;
    const uint8_t *start; /* what references count from */
    Cursor entries;
    uint64_t abbrev_offset;
    uint64_t base_address, addr_base, str_offsets_base, rnglists_base, gnu_ranges_base;
    uint64_t line_offset, dwo_id;
    uint64_t signature, type_offset; /* of a type unit, and the type that it defines; else 0 */
    bool has_lines;
    uint16_t language;
    DwarfValue compile_folder, dwo_name;

    LAZY(const AbbrevTable) abbrevs;
    LAZY(DwarfUnit) split;
    LAZY(struct LineHeader) line_header;
    LAZY(struct LineTable) line_table;
    LAZY(struct DwarfFunctionTable) functions[2]; /* for each pass of functions.c */
    LAZY(const struct NoreturnTable) noreturns;
};

/* Reads the header and the root entry. Everything below needs this to have succeeded. */
bool unit_open(DwarfUnit *unit, DwarfParser *parser);

/* Warns, and marks the unit as damaged. Returns false. */
bool unit_fail(DwarfUnit *unit, DwarfSectionId section, uint64_t offset, const char *message);
bool unit_fail_no_memory(DwarfUnit *unit);

/* Whether it is in C, where a function's name is its symbol. */
bool unit_is_c(const DwarfUnit *unit);

/* The unit whose line program and addresses this one uses: its skeleton, or itself. */
static inline DwarfUnit *unit_skeleton(DwarfUnit *unit) {
    return unit->dwarf->skeleton ? unit->dwarf->skeleton : unit;
}

const AbbrevTable *unit_abbrevs(DwarfUnit *unit, DwarfParser *parser);

/* A cursor at the entry `offset` bytes into the unit. */
static inline Cursor unit_cursor(const DwarfUnit *unit, uint64_t offset) {
    Cursor cursor = unit->entries;
    cursor_skip(&cursor, offset - (uint64_t)(cursor.at - unit->start));
    return cursor;
}

bool unit_read_root(DwarfUnit *unit, DwarfParser *parser, DwarfEntry *root);
bool unit_read_entry(DwarfUnit *unit, uint64_t offset, DwarfParser *parser, DwarfEntry *entry);

/* Reads the entry that a reference leads to, and returns the unit that it is in, or NULL. */
DwarfUnit *unit_follow(DwarfUnit *unit, DwarfValue reference, DwarfParser *parser,
                       DwarfEntry *entry);
/* NULL if the value is no string, or can't be found. */
const char *unit_text(DwarfUnit *unit, DwarfValue value, DwarfParser *parser);
bool unit_address(DwarfUnit *unit, DwarfValue value, uint64_t *address);
