/* DWARF's part of a DebugParser: one thread's scratch space, and the arena for what it builds. */
#pragma once

#include "base/map.h"
#include "base/range_map.h"

typedef struct {
    Arena arena;
    Map abbrev_tables; /* units often share one */

    /* For range_map_find_near. */
    size_t function_hint, sequence_hint, row_hint;

    /* One for each table, since building one may need another. */
    ARRAY(struct Abbrev) abbrevs;
    ARRAY(struct LineFile) files;
    ARRAY(struct LineRow) rows;
    ARRAY(struct LineSequence) sequences;
    ARRAY(struct LineDetail) wide_details;
    ARRAY(struct DwarfFunction) functions;
    ARRAY(struct ScopeEntry) scopes;
    RangeMapBuilder ranges;
} DwarfParser;
