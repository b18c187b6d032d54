/* Downloads debug files through elfutils' client library, which keeps its own cache. */
#pragma once

#include "object/debug_files/debug_files.h"

/* The path of the file for a build ID, which the caller frees. NULL if $DEBUGINFOD_URLS is unset or
 * no server has it. */
char *debuginfod_fetch(Str build_id, const DebugSearch *search);
