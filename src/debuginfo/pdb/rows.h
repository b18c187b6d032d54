/* The two encodings of lines. A function's own are a plain table, in which inlined code has the
 * line of its call. Each inlined call has a small program, its binary annotations, for the lines
 * inside. */
#pragma once

#include "debuginfo/pdb/unit.h"

#define PDB_NO_FILE UINT32_MAX

PdbRows pdb_lines_rows(PdbUnit *unit, PdbLines *lines, PdbParser *parser);

/* Runs an inlined call's annotations. The parser's `pieces` has the start and the end of each piece
 * of the function, its main one first. */
PdbRows pdb_annotation_rows(PdbUnit *unit, uint32_t inlinee, Cursor annotations, PdbParser *parser);

/* The row that holds `address`, or NULL. `*until` is lowered to where that changes. */
const PdbRow *pdb_rows_find(PdbRows rows, uint64_t address, uint64_t *until);
