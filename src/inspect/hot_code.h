/* The code that a profile saw run. */
#pragma once

#include "inspect/input.h"
#include "profile/profile.h"

/* Keeps the profile's binaries open from one function to the next. Start it zeroed, but for
 * `profile`. */
typedef struct {
    const Profile *profile;
    strata_input **inputs; /* by module */
} HotCode;

void hot_code_deinit(HotCode *code);
/* The function's listing, with its samples. Its module must have a path. */
Listing *hot_code_view(HotCode *code, const strata_hot_function *function, const Task *task,
                       Error *error);

/* Copies the shares of `ran`, which is one function, to the function at `section`. False, with
 * nothing copied, unless the two have the same instructions. */
bool hot_code_copy_shares(Listing *ours, size_t section, const Listing *ran);

/* Whether a failure is about one function or file, so that the work can go on without it. */
static inline bool failure_is_local(const Error *error) {
    return error->status != STRATA_NO_MEMORY && error->status != STRATA_CANCELLED;
}
