/* Checks a command against the producer in an object's debug information, where gcc lists the flags
 * that shape the code: "GNU C17 12.2.0 -mtune=generic -march=x86-64 -g -O2". It leaves out the
 * preprocessor's, such as -D and -I. clang lists none. */
#pragma once

#include "inputs/toolchains/command/unit.h"

bool producer_lists_flags(const char *producer);

/* NULL, or how the two disagree: "it was compiled without -mavx2". `producer` may be NULL. */
const char *producer_contradicts(const char *producer, const UnitCommand *command, Arena *arena);
