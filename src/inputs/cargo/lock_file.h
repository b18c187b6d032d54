/* A private lock file, for a workspace whose own is missing or out of date. */
#pragma once

#include "inputs/cargo/workspace.h"

/* The ways to tell cargo where the lock file is, which differ by its version. */
typedef enum {
    LOCK_BY_CONFIGURATION,          /* 1.97 */
    LOCK_BY_UNSTABLE_CONFIGURATION, /* 1.95 and 1.96 */
    LOCK_BY_UNSTABLE_OPTION,        /* older ones, such as 1.85 */
    LOCK_WAY_COUNT,
} LockWay;

/* Returns the path of a lock file below `folder`, which starts as a copy of the workspace's. */
const char *lock_file_prepare(const CargoWorkspace *workspace, const char *folder, Arena *arena,
                              Error *error);
/* Adds what makes cargo use it. */
void lock_file_add_options(const char *path, LockWay way, Words *arguments, Words *environment,
                           Arena *arena);
/* Whether cargo failed only because --locked kept it from writing a lock file. With a `path`, that
 * must be the file. */
bool lock_file_was_refused(Str complaints, const char *path);
/* Whether cargo failed because it rejected or ignored the options of lock_file_add_options. */
bool lock_file_way_is_unknown(Str complaints);
