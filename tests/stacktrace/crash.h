/* The program in fixtures/stacktrace/crash.c, and what its source says that its stacks are. */
#pragma once

#include "support/test.h"

#define CRASH_SOURCE FIXTURES "/stacktrace/crash.c"
#define LIBRARY_SOURCE FIXTURES "/stacktrace/library.c"

/* Builds `name`, and libback.so unless it is there. `compiler` may have flags. */
void build_crash(const char *name, const char *compiler);

/* A frame at a marked line of either file, as "FUNCTION FILE:LINE\n". */
const char *frame_at(const char *function, const char *marker);
/* The frames from `outer` to `main`. */
const char *outer_frames(void);
const char *printed_stack(void);
const char *faulting_stack(void);

/* Runs a command that ends in `strata trace`, and gives its frames in the fixtures in that form. */
const char *traced(const char *command);

/* Checks the frames that `strata trace OPTIONS` finds in the file `log`: as it is, and as syslog,
 * Docker Compose and Docker's JSON files keep it. */
void assert_log_has(const char *options, const char *frames);

/* Writes `frames`, with a line for each frame from the fault on: its number, address, offset from
 * the module's first mapping, address in the file, and path. */
void list_faulting_frames(const char *program);
