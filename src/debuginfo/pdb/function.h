/* A function, and the calls that were inlined into it. Each level is read on first use. */
#pragma once

#include "debuginfo/pdb/rows.h"

/* The calls that were inlined right into a function, or into another inlined call. */
typedef struct {
    Cursor records; /* of the caller's body */
    Once once;
    struct PdbSite *items;
    size_t count;
    RangeMap by_address;
} PdbSites;

/* One inlined call. */
typedef struct PdbSite {
    uint32_t inlinee;
    uint32_t depth; /* 1 if the function itself makes it */
    PdbRows rows;
    PdbSites callees;
    _Atomic(struct PdbCall *) calls; /* a list: see locate.c */
} PdbSite;

typedef struct PdbFunction {
    const PdbCode *next_piece; /* a list of those that were separated from it */
    Once once;
    Scope scope;
    PdbSites callees;
} PdbFunction;

/* The function that owns the code with that index. */
PdbFunction *pdb_function(PdbUnit *unit, uint32_t code, PdbParser *parser);

/* The calls that `caller` makes, or the function itself if that is NULL. */
const PdbSites *pdb_callees(PdbUnit *unit, PdbFunction *function, PdbSite *caller,
                            PdbParser *parser);

/* The function's own row at `address`, or NULL. `*until` is lowered to where that changes. */
const PdbRow *pdb_own_row(PdbUnit *unit, uint64_t address, PdbParser *parser, uint64_t *until);

/* The format's `locate`. */
DebugLocation pdb_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until);
