/* Functions of the C library and of compilers' run-time libraries that a loop may be left to call.
 */
#pragma once

#include "base/str.h"

typedef enum {
    LIBRARY_NONE,
    LIBRARY_ROOT,        /* an instruction does it, and the call is only there to set errno */
    LIBRARY_MATH,        /* a vector library may have it; it sets errno */
    LIBRARY_INSTRUCTION, /* a newer CPU has an instruction for it */
    LIBRARY_EXTREME,     /* fmin and fmax */
    LIBRARY_COMPLEX,     /* complex multiplication and division */
    LIBRARY_MEMORY,      /* what a compiler may put in a loop's place */
    LIBRARY_OTHER,
} LibraryKind;

/* `symbol` may be NULL. */
LibraryKind library_kind(const char *symbol);
