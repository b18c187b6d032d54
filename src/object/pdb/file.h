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

/* NULL for a file of another format. */
static inline const Pdb *object_pdb(const ObjectFile *file) {
    return file->format == &pdb_format ? &((const PdbFile *)file)->pdb : NULL;
}

/* Moves a PDB that was just opened to the addresses of the program that it describes. */
void pdb_adopt(ObjectFile *file, const ObjectFile *binary);

bool pdb_load_symbols(ObjectFile *file, ObjectSymbolTable *table);
