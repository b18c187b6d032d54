/* What a unit says of an address. */
#pragma once

#include "dwarf/line.h"
#include "dwarf/scope.h"

/* Each member is NULL where the unit does not say. All last as long as the workspaces. */
typedef struct {
    const Scope *scope; /* the innermost */
    const LineRow *row;
    const char *file; /* the row's */
} Location;

/* `*until` is lowered to the first address at which the answer may differ; it may be NULL. */
Location dwarf_locate(Unit *unit, uint64_t address, Workspace *workspace, uint64_t *until);
