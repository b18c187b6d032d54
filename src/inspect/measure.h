/* Measurements that are added to a finished listing: a profile's samples, and llvm-mca's cycles. */
#pragma once

#include "inspect/input.h"
#include "profile/profile.h"

/* heat.c: for a listing of any input. */
bool heat_add(Listing *listing, const strata_input *input, const Profile *profile, const Task *task,
              Error *error);

/* Disassembles the functions that a profile saw, and keeps their binaries open for the next. Start
 * it zeroed, but for `profile`. */
typedef struct {
    const Profile *profile;
    strata_input **inputs; /* by module */
} HotCode;

void hot_code_deinit(HotCode *code);
/* The function's listing, with its samples. Its module must have a path. */
Listing *hot_code_view(HotCode *code, const strata_hot_function *function, const Task *task,
                       Error *error);

/* The same for a source line, however a compiler, a binary or a profile spells the file's folder.
 */
uint64_t source_line_identity(const char *file, uint32_t line);

/* Whether a failure is about one function or file, so that the work can go on without it. */
static inline bool failure_is_local(const Error *error) {
    return error->status != STRATA_NO_MEMORY && error->status != STRATA_CANCELLED;
}

/* mca.c: `cpu` is NULL for this machine's, or a common one of another architecture. */
bool mca_add(Listing *listing, const char *cpu, const Task *task, Error *error);
