/* The tables of a profile's report that take a disassembly: its loops, and structs' members. */
#pragma once

#include "base/task.h"

#include <strata/profile.h>

/* Set the first four members, and zero the rest. */
typedef struct {
    uint32_t limit; /* on the rows of each; 0 for none */
    bool omits_members;
    strata_input *project;            /* to ask for remarks, or NULL */
    const strata_view_options *build; /* how to compile it */

    strata_hot_loops *loops;
    strata_hot_members *members;
} HotTables;

/* Deinit them either way, before the profile. */
bool hot_tables_find(HotTables *tables, const strata_profile *profile, const Task *task,
                     Error *error);
void hot_tables_deinit(HotTables *tables);
