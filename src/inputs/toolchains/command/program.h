/* Running the programs of a toolchain. */
#pragma once

#include "base/system/installed.h"
#include "base/system/process.h"
#include "inputs/toolchains/build/session.h"

/* Adds the changes to our environment that a unit's compiler runs under. */
void program_environment(const TranslationUnit *unit, Words *changes);

/* If a program is missing, the error of each of these names the package to install. */

/* Adds to a digest the program's path and the version of its file. */
bool program_digest(const char *name, const char *folder, Digest *digest, Error *error);
/* As process_run_checked, under the project's time limit. */
bool program_run(Process process, ProcessResult *result, const BuildRequest *request, Error *error);
