/* What a PDB offers beyond other object files: to the program that names it, and to the reader of
 * its debug information. */
#pragma once

#include "object/object.h"

/* Its streams. NULL for a file of another format. */
const struct Pdb *object_pdb(const ObjectFile *file);

/* Moves a PDB that was just opened to the addresses of the program that it describes. */
void pdb_adopt(ObjectFile *file, const ObjectFile *binary);
