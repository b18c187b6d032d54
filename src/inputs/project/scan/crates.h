/* Which crates of a Cargo project are worth compiling for a name or a file: what prescan.h is for
 * C.
 *
 * A function's code need not be in the crate that defines it. That of a generic or inline one is in
 * each crate that uses it, and link-time optimisation leaves all code to the last crate. */
#pragma once

#include "inputs/project/scan/prescan.h"
#include "inputs/project/scan/rust_source.h"
#include "inputs/project/unit_pool.h"

typedef struct {
    Str name; /* readable; may be empty */
    Str file; /* as the user typed it; may be empty */
    bool seeks_type;
} CrateQuery;

static inline bool project_has_crates(const Project *project) {
    return project->units.items[0].crate != NULL;
}

/* Whether a file is a source of one of the project's own crates. */
bool crates_own_file(const Project *project, Str path);

/* The rest are false when memory runs out. */

/* Sorts units into `tiers`, by Likelihood. A dependency is left out unless it seems to have what is
 * sought. */
bool crates_rate_units(const Project *project, CrateQuery query, UnitNumbers *tiers);
/* The same, into the likeliest and all the rest. `others` may be NULL. */
bool crates_find_units(const Project *project, CrateQuery query, UnitNumbers *likely,
                       UnitNumbers *others);
bool crates_find_definition(const Project *project, CrateQuery query, RustDefinition *definition);
/* Whether one of the own crates seems to define a function with this identifier. */
bool crates_own_function(const Project *project, Str identifier, bool *defines);
