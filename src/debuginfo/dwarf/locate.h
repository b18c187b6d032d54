/* What a unit says of an address. */
#pragma once

#include "debuginfo/dwarf/scope.h"
#include "debuginfo/dwarf/unit.h"

/* Each member is NULL or 0 where the unit does not say. All last as long as the workspaces. */
typedef struct {
    const Scope *scope; /* the innermost */
    const char *file;
    uint32_t line, column, discriminator;
} Location;

/* Says that more than one address will be located, so that the first is not scanned for. */
static inline void dwarf_expect_several(Unit *unit) {
    unit->was_asked = true;
}

/* `*until` is lowered to the first address at which the answer may differ; it may be NULL. */
Location dwarf_locate(Unit *unit, uint64_t address, Workspace *workspace, uint64_t *until);
