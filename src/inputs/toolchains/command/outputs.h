/* The files that a command of gcc's or clang's writes when the project runs it. */
#pragma once

#include "base/arena.h"

/* Each is spelt as the compiler would spell it, and is NULL if it is not written. */
typedef struct {
    const char *named; /* by -o, whatever it is */
    const char *object;
    const char *dependency_file;
    bool links;
} Outputs;

Outputs outputs_of(const char *const *flags, const char *source, Arena *arena);
