/* Follows the references from an entry to its name and its place in the source. */
#pragma once

#include "debuginfo/dwarf/functions.h"
#include "debuginfo/scope.h"

/* Real chains have three or four links; this stops a cycle. */
#define MAX_REFERENCE_CHAIN 16

/* Describes one of a function's scopes, and its callers. NULL when memory runs out. */
const Scope *scope_describe(DwarfUnit *unit, const DwarfFunction *function, uint32_t index,
                            DwarfParser *parser);

typedef struct {
    const char *linkage_name, *name, *file;
    uint32_t line;
} DwarfDeclaration;

/* Gathers what is spread over an entry and those that it completes. `name` is looked for only until
 * a linkage name turns up. The entry is overwritten. */
DwarfDeclaration declaration_of(DwarfUnit *unit, DwarfEntry *entry, DwarfParser *parser);
