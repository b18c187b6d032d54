/* The compiler that was run to make a listing of assembly, and how. */
#pragma once

#include "base/common.h"

typedef enum {
    COMPILER_GCC,
    COMPILER_CLANG,
    COMPILER_RUSTC,
    COMPILER_MCS,
} CompilerKind;

typedef struct CompilerUsed {
    const char *name; /* what was run */
    CompilerKind kind;
    unsigned major_version; /* 0 if it is not known */
    bool is_cxx;
    const char *const *flags; /* ends in NULL */
    bool dropped_lto;         /* its command asks for link-time optimisation, which was left out */
} CompilerUsed;
