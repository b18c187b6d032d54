/* Mono's debug file, which ties offsets in IL to source lines. */
#pragma once

#include "base/array.h"
#include "base/str.h"

typedef struct {
    uint32_t offset, line;
} MdbRow;

typedef ARRAY(MdbRow) MdbRows;

/* Appends, by offset, the rows of the method with a given number in the assembly's table; none if
 * the file is not understood. False when memory runs out. */
bool mdb_read_rows(Str file, uint32_t method, MdbRows *rows);
