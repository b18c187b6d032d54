/* A module's symbols: where its code is, and what it was compiled from. */
#pragma once

#include "base/range_map.h"
#include "pdb/pdb.h"

/* A cursor over a module's records. It is failed if they can't be read. */
Cursor pdb_module_symbols(const PdbModule *module, Arena *arena);

/* Takes the records inside one that opens a scope, and that was just taken from `records`. Those
 * are a part of the module's `symbols`, and fail unless the scope ends among them. */
Cursor pdb_take_body(Cursor symbols, CvRecord opener, Cursor *records);

/* A function, a thunk, or a piece that the optimiser separated from a function. */
typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t owner;   /* the index of its function: its own, unless it is separated */
    const char *name; /* with scopes, and with no parameters; NULL if it is separated */
    Cursor body;      /* the records inside it */
    uint64_t target;  /* where a thunk of an incremental link leads; else 0 */
    bool is_local, never_returns;
} PdbCode;

typedef ARRAY(PdbCode) PdbCodeList;

/* Replaces `list` with a module's code, in the order of the records, less what was discarded. False
 * if those are damaged; the list then has what came before. */
bool pdb_list_code(const Pdb *pdb, Cursor symbols, PdbCodeList *list, Arena *arena);

/* Ranks ranges so that, of functions that the linker folded, the first is the one that is found. */
static inline uint32_t pdb_rank(size_t index) {
    return UINT32_MAX - (uint32_t)index;
}

/* Each is NULL if the module does not say. */
typedef struct {
    const char *file, *folder, *compiler;
} PdbOrigin;

PdbOrigin pdb_module_origin(const Pdb *pdb, Cursor symbols, Arena *arena);
