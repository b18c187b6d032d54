/* The files that a command of gcc's or clang's writes when the project runs it. */
#pragma once

#include "inputs/toolchains/command/unit.h"

/* Each is spelt as the compiler would spell it, and is NULL if it is not written. */
typedef struct {
    const char *object;
    const char *dependency_file;
} Outputs;

Outputs outputs_of(const UnitCommand *command, Arena *arena);
