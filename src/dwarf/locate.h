/* What a unit says of an address. */
#pragma once

#include "dwarf/scope.h"
#include "dwarf/unit.h"

/* Each member is NULL or 0 where the unit does not say. All last as long as the workspaces. */
typedef struct {
    const Scope *scope; /* the innermost */
    const char *file;
    uint32_t line, column, discriminator;
} Location;

/* `*until` is lowered to the first address at which the answer may differ; it may be NULL. */
Location dwarf_locate(Unit *unit, uint64_t address, Workspace *workspace, uint64_t *until);
