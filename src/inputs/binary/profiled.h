/* The machine code that a profile saw run, disassembled from the profile's own binaries. */
#pragma once

#include "inputs/binary/binary.h"
#include "profile/profile.h"

typedef struct strata_hot_code ProfiledCode;

/* Keeps the binaries open and the listings made, so that no work is done twice. Start it zeroed,
 * but for the first three. For one call at a time. */
struct strata_hot_code {
    const Profile *profile;
    bool may_want_members; /* listings keep what it takes to find the members that they touch */
    bool att_syntax;
    Binary **binaries;                        /* by module */
    Listing **listings;                       /* by function's number */
    struct ModuleDeclarations **declarations; /* MAX_WORKERS for each module */
    Arena arena;
};

void profiled_code_deinit(ProfiledCode *code);

/* The function's listing, with its samples. It belongs to `code`. The function's module must have a
 * path. */
const Listing *profiled_code_view(ProfiledCode *code, const strata_hot_function *function,
                                  const Task *task, Error *error);

/* The main source file of the unit of a function that has been viewed, or NULL. */
const char *profiled_code_unit_path(const ProfiledCode *code, const strata_hot_function *function,
                                    Arena *arena);

/* What that unit's debug information says of its compiler, or NULL. */
const char *profiled_code_producer(const ProfiledCode *code, const strata_hot_function *function,
                                   Arena *arena);

/* Which of the hottest functions to look at, since each takes a disassembly. */
typedef struct {
    const strata_hot_module *module; /* NULL for all */
    size_t most_functions;
    double least_share; /* a function's must pass it; `visit` may raise it */
    /* In the listings, which then take longer. Functions with no debug information are skipped. */
    bool wants_members;
    /* False if memory ran out. */
    bool (*visit)(void *context, const strata_hot_function *function, const Listing *listing);
    void *context;
} CodeVisitor;

/* Visits them hottest first, while disassembling on every core. A function and its cold part have
 * one listing, and one visit. Those that can't be disassembled are skipped, with a warning that
 * `sought` can't be found if that is so for all. */
bool profiled_code_visit(ProfiledCode *code, const CodeVisitor *visitor, const char *sought,
                         const Task *task, Error *error);

/* Whether a failure is about one function or file, so that the work can go on without it. */
static inline bool failure_is_local(const Error *error) {
    return error->status != STRATA_NO_MEMORY && error->status != STRATA_CANCELLED;
}

/* Passes on a failure that is not local, and forgets any other. Returns whether to go on. */
static inline bool failure_pass_on(Error *failure, Error *error) {
    bool is_local = failure_is_local(failure);
    error_move(is_local ? NULL : error, failure);
    return is_local;
}
