/* What is wanted of the TPI and IPI streams: names, and the sizes of variables. */
#pragma once

#include "pdb/pdb.h"

CvRecord pdb_type_record(const PdbTypeStream *stream, uint32_t index, Arena *arena);

/* Each of these is NULL or 0 if it can't be read. */

/* The text of an LF_STRING_ID. */
const char *pdb_id_text(const Pdb *pdb, uint32_t id, Arena *arena);
/* The name of an LF_FUNC_ID or LF_MFUNC_ID, with its namespace or class. */
const char *pdb_function_name(const Pdb *pdb, uint32_t id, Arena *arena);
uint64_t pdb_type_size(const Pdb *pdb, uint32_t type, Arena *arena);
