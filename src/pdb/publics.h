/* Public symbols: the names that the linker saw. Nothing else in a PDB is mangled, and a stripped
 * PDB has nothing else. */
#pragma once

#include "pdb/pdb.h"

typedef struct {
    const char *name; /* NULL if it can't be read */
    uint64_t address;
} PdbPublic;

static inline size_t pdb_public_count(const Pdb *pdb) {
    return pdb->public_map.size / 4;
}

/* They are in order of address. */
PdbPublic pdb_public(const Pdb *pdb, size_t index, Arena *arena);

/* The address of the last one at or below `address`, or 0. `*until` is lowered to the next. */
uint64_t pdb_last_public_address(const Pdb *pdb, uint64_t address, uint64_t *until);

/* Names a thunk of an incremental link as Microsoft's tools do: @ILT+5(main) is 5 bytes into the
 * table, and leads to the public symbol `main`. NULL if the table does not hold `address`. */
const char *pdb_thunk_name(const Pdb *pdb, uint64_t address, uint64_t target, Arena *arena);

/* The public symbol of the function at `address` that its module calls `name`, such as
 * `mixer::energy`. NULL if it has none. */
const char *pdb_public_name(const Pdb *pdb, uint64_t address, const char *name, Arena *arena);
