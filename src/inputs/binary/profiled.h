/* The machine code that a profile saw run, disassembled from the profile's own binaries. */
#pragma once

#include "inputs/binary/binary.h"
#include "profile/profile.h"

/* Keeps the binaries open from one function to the next. Start it zeroed, but for the first two. */
typedef struct {
    const Profile *profile;
    bool wants_member_accesses; /* in the listings, which then take longer */
    Binary **binaries;          /* by module */
} ProfiledCode;

void profiled_code_deinit(ProfiledCode *code);
/* The function's listing, with its samples. Its module must have a path. */
Listing *profiled_code_view(ProfiledCode *code, const strata_hot_function *function,
                            const Task *task, Error *error);

/* Puts a profile's samples on a finished listing of the input at `path`. `binary` is NULL if that
 * is no binary. In a binary that ran, samples go by address. Anything else was compiled anew, so
 * they go by function and source line, and reach instructions only if those are the ones that ran.
 */
bool profiled_add_samples(Listing *listing, const char *path, const Binary *binary,
                          const Profile *profile, const Task *task, Error *error);

/* Whether a failure is about one function or file, so that the work can go on without it. */
static inline bool failure_is_local(const Error *error) {
    return error->status != STRATA_NO_MEMORY && error->status != STRATA_CANCELLED;
}
