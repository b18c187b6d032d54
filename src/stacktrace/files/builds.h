/* Compares a file's build ID with the one that a log gives. */
#pragma once

#include "stacktrace/logged_frame.h"

typedef enum {
    BUILD_DIFFERS,
    BUILD_UNKNOWN, /* the file or the log has no ID */
    BUILD_SAME,
} BuildMatch;

/* `own` is the file's ID, in bytes. */
BuildMatch match_build(Str own, LoggedBuild logged);
