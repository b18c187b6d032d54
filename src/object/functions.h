/* Where a linked file says that its functions are, apart from its symbols. The program needs these
 * tables to run, so stripping leaves them. */
#pragma once

#include "base/range_map.h"
#include "object/object.h"

typedef struct {
    uint64_t address;
    uint64_t size;            /* 0 if the table has none */
    const char *name;         /* NULL if the table has none */
    uint64_t exception_table; /* the address of its call sites, or 0 */
    uint64_t owner;           /* the address of the function that it is a part of, or 0 */
} DeclaredFunction;

typedef ARRAY(DeclaredFunction) DeclaredFunctions;

/* Each of these appends in any order, and returns false when memory runs out. Nothing checks that
 * what a table says lies in the code. */

/* The functions of the unwind tables, and of Go's function table. One may be in both. */
bool object_find_functions(const ObjectFile *file, DeclaredFunctions *functions);
/* Where the loader calls into the file: the entry point, constructors and destructors. A pointer to
 * Thumb code keeps its low bit. */
bool object_find_entry_points(const ObjectFile *file, Addresses *addresses);

/* Adds a range with the value and rank of `like` for each stretch of data that the file's own table
 * marks among its code. ELF has symbols for that. */
void object_find_data_in_code(const ObjectFile *file, RangeMapBuilder *ranges, Range like);

/* Code from which an exception may come. */
typedef struct {
    uint64_t start, end;
    uint64_t landing_pad; /* 0 if the exception leaves the function */
    uint64_t action;      /* 1 + an offset in the table's actions, or 0 */
} CallSite;

/* A function's part of .gcc_except_table. */
typedef struct {
    ARRAY(CallSite) sites; /* by address; the caller frees them */
    Str actions;           /* to the end of the section */
    uint64_t types_end;    /* the address from which the types that it catches count back */
    uint8_t type_size;
    bool types_are_distances, types_are_indirect;
    bool is_unreadable;
} ExceptionTable;

/* Fills in a zeroed table. False when memory runs out. */
bool object_read_exception_table(const ObjectFile *file, const DeclaredFunction *function,
                                 ExceptionTable *table);

/* ---- For the formats, which say where these tables are ---- */

bool eh_frame_find_functions(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions);
/* `text` has the code, and may be NULL. */
bool go_find_functions(const ObjectFile *file, const ObjectSection *section,
                       const ObjectSection *text, DeclaredFunctions *functions);
