/* What the commands that symbolize share. */
#pragma once

#include "cli/command.h"

#include <strata/symbolize.h>

#define DEBUG_FOLDER_OPTION \
    {"debug-dir", "FOLDER", "look here too for separate debug files; may be repeated"}
#define ARCHITECTURE_OPTION {"arch", "ARCH", "the slice of a universal Mach-O file, such as arm64"}

/* --debug-dir and --arch, for a command's list of options. */
extern const Option debug_folder_options[];

/* A symbolizer that searches the folders given. It demangles unless --no-demangle was given. */
strata_symbolizer *symbolizer_from_arguments(const Arguments *arguments, Error *error);

/* Prints the warnings from `*given` on, and moves it past them. */
void report_symbolizer_warnings(strata_symbolizer *symbolizer, size_t *given);
