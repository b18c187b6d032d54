/* A function, and the calls that were inlined into it. Each is read on first use. */
#pragma once

#include "debuginfo/pdb/rows.h"

#define MAX_SITE_DEPTH 1024
#define NO_SITE RANGE_NONE

/* One inlined call. */
typedef struct PdbSite {
    uint32_t caller; /* another site, or NO_SITE for the function itself */
    uint32_t inlinee;
    PdbRows rows;
    _Atomic(struct PdbCall *) calls; /* a list: see locate.c */
} PdbSite;

typedef struct PdbFunction {
    const PdbCode *next_piece; /* a list of those that were separated from it */
    Once once;
    Scope scope;
    PdbSite *sites;
    size_t site_count;
    RangeMap innermost; /* the site at each address */
} PdbFunction;

/* The function that owns the code with that index. */
PdbFunction *pdb_function(PdbUnit *unit, uint32_t code, PdbParser *parser);

/* The function's own row at `address`, or NULL. `*until` is lowered to where that changes. */
const PdbRow *pdb_own_row(PdbUnit *unit, uint64_t address, PdbParser *parser, uint64_t *until);

/* The format's `locate`. */
DebugLocation pdb_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until);
