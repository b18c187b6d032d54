/* What one thread needs in order to parse: scratch space, and the arena for what it builds.
 *
 * Other threads go on to read what it built, so a workspace must outlive every Dwarf that it has
 * worked on. A zeroed one is ready to use. */
#pragma once

#include "base/map.h"
#include "base/range_map.h"

typedef struct {
    Arena arena;
    Map abbrev_tables; /* units often share one */

    /* For range_map_find_near. */
    size_t function_hint, sequence_hint;

    /* One for each parser, as one may call another. */
    ARRAY(struct Abbrev) abbrevs;
    ARRAY(struct LineFile) files;
    ARRAY(struct LineRow) rows;
    ARRAY(struct LineSequence) sequences;
    ARRAY(struct LineDetail) wide_details;
    ARRAY(struct Function) functions;
    ARRAY(struct ScopeEntry) scopes;
    RangeMapBuilder ranges;
} Workspace;

static inline void workspace_deinit(Workspace *workspace) {
    arena_deinit(&workspace->arena);
    map_deinit(&workspace->abbrev_tables);
    array_deinit(&workspace->abbrevs);
    array_deinit(&workspace->files);
    array_deinit(&workspace->rows);
    array_deinit(&workspace->sequences);
    array_deinit(&workspace->wide_details);
    array_deinit(&workspace->functions);
    array_deinit(&workspace->scopes);
    range_builder_deinit(&workspace->ranges);
}
