/* A PDB's modules as units. A unit is read when an address first leads to it, and even then only
 * far enough to know where each function's records and lines are. */
#pragma once

#include "base/system/once.h"
#include "debuginfo/details.h"
#include "pdb/module.h"

/* The source of the code from `start` up to `end`. `file` is an offset among the unit's files. */
typedef struct {
    uint64_t start, end;
    uint32_t file, line, column;
} PdbRow;

typedef ARRAY(PdbRow) PdbRowList;

/* Rows in order of address. */
typedef struct {
    const PdbRow *items;
    size_t count;
} PdbRows;

/* One thread's scratch space, and the arena for what it builds. Whatever runs out of memory sets
 * the arena's `failed`, and pdb_unit_check_memory reports that. */
typedef struct {
    Arena arena;
    PdbCodeList code;
    PdbRowList rows;
    ARRAY(struct PdbSite) sites;
    ARRAY(uint64_t) pieces;
    ARRAY(struct PdbLines) lines;
    ARRAY(struct PdbSourceFile) files;
    ARRAY(struct PdbInlinee) inlinees;
    RangeMapBuilder ranges, inlinee_ranges;
} PdbParser;

/* The lines of one function, or of one piece of it. */
typedef struct PdbLines {
    Cursor subsection;
    Once once;
    PdbRows rows;
} PdbLines;

typedef struct PdbSourceFile {
    uint32_t offset, name;
    const uint8_t *md5; /* or NULL */
    _Atomic(const char *) path;
} PdbSourceFile;

/* A function that is inlined somewhere in the unit, and where it is defined. */
typedef struct PdbInlinee {
    uint32_t file, line;
    _Atomic(const char *) name;
} PdbInlinee;

typedef struct {
    DebugUnit base;
    const Pdb *pdb;
    const PdbModule *module;
    Cursor symbols;

    const PdbCode *code;
    struct PdbFunction *functions; /* one for each of those */
    size_t code_count;
    PdbLines *lines;
    size_t lines_count;
    PdbSourceFile *files;
    size_t file_count;
    PdbInlinee *inlinees;
    RangeMap code_by_address, lines_by_address, inlinees_by_id;
    Cursor imports, exports; /* IDs that link-time optimisation shares between modules */

    Once origin_once;
    PdbOrigin origin;
} PdbUnit;

typedef struct {
    Once once;
    PdbUnit *unit;
} PdbUnitSlot;

typedef struct {
    DebugInfo base;
    const Pdb *pdb;
    const char *path;
    PdbUnitSlot *units; /* one for each module */
} PdbInfo;

/* NULL when memory runs out. */
PdbUnit *pdb_unit(PdbInfo *info, size_t module, PdbParser *parser);

/* Marks the unit as damaged, and warns if it is the first time. */
void pdb_unit_fail(PdbUnit *unit, const char *cause, const PdbParser *parser);
/* Ends each call of the format. */
void pdb_unit_check_memory(PdbUnit *unit, PdbParser *parser);

/* These are NULL if the unit does not say. */
const char *pdb_unit_path(PdbUnit *unit, uint32_t file, PdbParser *parser);
const char *pdb_inlinee_name(PdbUnit *unit, uint32_t id, PdbParser *parser);

static inline PdbInlinee *pdb_inlinee(const PdbUnit *unit, uint32_t id) {
    uint32_t index = range_map_find(&unit->inlinees_by_id, id);
    return index == RANGE_NONE ? NULL : &unit->inlinees[index];
}
