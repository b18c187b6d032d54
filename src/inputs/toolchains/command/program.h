/* Running the programs of a toolchain. */
#pragma once

#include "base/installed.h"
#include "base/process.h"
#include "inputs/toolchains/build/session.h"

/* Adds to a digest which file a program is. In these two, a missing program's error names its
 * package. */
bool program_digest(const char *name, const char *folder, Digest *digest, Error *error);
/* As process_run_checked, under the project's time limit. */
bool program_run(Process process, ProcessResult *result, const BuildRequest *request, Error *error);
