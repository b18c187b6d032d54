/* Variables: those at fixed addresses, and those of a function. */
#pragma once

#include "debuginfo/dwarf/dwarf.h"

/* Names and files are NULL where unknown. */
typedef struct {
    const char *name, *file;
    const char *function; /* of a local: the plain name of the function that declares it */
    uint32_t line;
    bool has_size, has_frame_offset, has_tag_offset;
    uint64_t size;
    int64_t frame_offset;
    uint64_t tag_offset; /* for the hardware-assisted AddressSanitizer */
} Variable;

typedef ARRAY(Variable) Variables;

typedef struct {
    const struct StaticEntry *entries; /* by address */
    const uint64_t *addresses;
    size_t count;
} StaticTable;

/* No table says which unit has which data, so this reads every entry. False if out of memory. */
bool static_table_init(StaticTable *table, Dwarf *dwarf, Workspace *workspace);
/* The variable that holds `address` and starts no lower than `least`. */
bool static_table_find(const StaticTable *table, uint64_t least, uint64_t address,
                       Workspace *workspace, Variable *variable);

/* Adds the variables and parameters below the entry at `offset`, a function or an inlined call,
 * with those of the calls inlined there. False when memory runs out. */
bool locals_add(Unit *unit, uint64_t offset, Workspace *workspace, Variables *locals);
