/* Which function, and which inlined call within it, covers an address. */
#pragma once

#include "debuginfo/dwarf/unit.h"

/* Deeper nesting inside a function is refused. */
#define MAX_SCOPE_DEPTH 1024

/* A function's own entry, or that of a call inlined into it. */
typedef struct ScopeEntry {
    uint32_t offset; /* in the unit */
    uint32_t caller; /* an index; unused in the function's own, which is the first */
    _Atomic(const struct Scope *) described;
} ScopeEntry;

typedef struct DwarfFunction {
    uint64_t address; /* of its first range */
    uint32_t offset;
    /* The rest is read on first use. */
    Once once;
    ScopeEntry *scopes; /* NULL if memory ran out */
    RangeMap inlined;   /* to the innermost scope, where that is not the function's own */
} DwarfFunction;

typedef struct DwarfFunctionTable {
    DwarfFunction *functions;
    RangeMap by_address;
    bool is_complete;
} DwarfFunctionTable;

/* The function that covers `address`, with its scopes read, or NULL. `*until` is lowered to where
 * that may change; pass NULL if it does not matter. */
DwarfFunction *function_at(DwarfUnit *unit, uint64_t address, DwarfParser *parser, uint64_t *until);

/* The index of the innermost of a function's scopes at `address`. */
static inline uint32_t function_scope_at(const DwarfFunction *function, uint64_t address) {
    uint32_t index = range_map_find(&function->inlined, address);
    return index == RANGE_NONE ? 0 : index;
}
