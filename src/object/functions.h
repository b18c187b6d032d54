/* Where a linked file says that its functions are, apart from its symbols. The program needs these
 * tables to run, so stripping leaves them. */
#pragma once

#include "base/array.h"
#include "object/object.h"

typedef struct {
    uint64_t address, size;
    const char *name; /* NULL if the table has none */
} DeclaredFunction;

typedef ARRAY(DeclaredFunction) DeclaredFunctions;

/* Each of these appends in any order, and returns false when memory runs out. Nothing checks that
 * what a table says lies in the code. */

/* The functions of the unwind tables, and of Go's function table. One may be in both. */
bool object_find_functions(const ObjectFile *file, DeclaredFunctions *functions);
/* Where functions of unknown size start: the entry point, constructors and destructors, and the
 * entries of ARM's unwind index. A pointer to Thumb code keeps its low bit. */
bool object_find_entry_points(const ObjectFile *file, Addresses *addresses);

/* ---- For the formats, which say where these tables are ---- */

bool eh_frame_find_functions(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions);
bool go_find_functions(const ObjectFile *file, const ObjectSection *section,
                       DeclaredFunctions *functions);
