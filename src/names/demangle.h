/* Linkers' names for C++ and Rust functions, as people read them. */
#pragma once

#include "base/buffer.h"

/* The demangler keeps its tree on the stack, about 100 bytes for each byte of the name. */
#define DEMANGLE_MAX_INPUT (4 * KIB)
/* Back-references let a short name expand exponentially. */
#define DEMANGLE_MAX_OUTPUT (256 * KIB)
/* This keeps a file of many such names in proportion too. Real ones grow up to 30 times. */
#define DEMANGLE_MAX_GROWTH 128

typedef enum {
    DEMANGLE_FULL,      /* int ns::twice<int>(int) */
    DEMANGLE_NAME_ONLY, /* ns::twice<int> */
    /* The full name, but MSVC's are left as LLVM spells them: see microsoft.h. */
    DEMANGLE_AS_LLVM,
} DemangleDetail;

/* Appends the readable name. A name that is not mangled, or is past a limit, is appended as it is,
 * and the result is false. */
bool demangle(Buffer *out, Str name, DemangleDetail detail);
