#include "frontend/hot_tables.h"

/* Finding a loop takes a disassembly, so even a full report has only this many. */
#define MOST_LOOPS 100

/* Members come first, since they take in more functions, and those are disassembled together. */
bool hot_tables_find(HotTables *tables, const strata_profile *profile, const Task *task,
                     Error *error) {
    uint32_t limit = tables->limit ? tables->limit : UINT32_MAX;
    strata_hot_member_options members = {sizeof members, .limit = limit};
    if (tables->omits_members ||
        ((members.code = strata_hot_code_create(profile, error)) &&
         (tables->members = strata_hot_members_create(profile, &members, task, error)))) {
        strata_hot_loop_options loops = {sizeof loops, MIN(limit, MOST_LOOPS),
                                         .project = tables->project, .build = tables->build,
                                         .code = members.code};
        tables->loops = strata_hot_loops_create(profile, &loops, task, error);
    }
    strata_hot_code_destroy(members.code);
    return tables->loops != NULL;
}

void hot_tables_deinit(HotTables *tables) {
    strata_hot_members_destroy(tables->members);
    strata_hot_loops_destroy(tables->loops);
}
