/* A PDB as an object file. Like ELF's separate debug file, it has the program's sections without
 * their bytes, and its symbols. */
#pragma once

#include "object/format.h"
#include "pdb/pdb.h"

typedef struct {
    ObjectFile object;
    Pdb pdb;
    ObjectSegment headers;    /* says where the image starts */
    const ObjectFile *binary; /* NULL if the PDB was opened alone */

    Once symbols_once;
    const ObjectSymbol *symbols; /* NULL if memory ran out */
    size_t symbol_count;
} PdbFile;

bool pdb_load_symbols(ObjectFile *file, ObjectSymbolTable *table);

typedef ARRAY(ObjectSymbol) PdbSymbols;

/* For a PDB with OMAP tables. A symbol that is not in the image gets PDB_NO_ADDRESS. False when
 * memory runs out. */
bool pdb_rearrange_symbols(const Pdb *pdb, PdbSymbols *symbols, Arena *arena);
