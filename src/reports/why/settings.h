/* What a compiler's flags already ask for, as far as vectorising goes. */
#pragma once

#include "listing/compiler.h"

typedef struct {
    char level;                 /* as after -O: '0' to '3', 's', 'z' or 'g' */
    const char *disabling_flag; /* such as -fno-tree-vectorize, or NULL */
    const char *cpu;            /* that it builds for, by name; or NULL */
    bool has_enabling_flag;     /* such as -ftree-vectorize */
    bool has_cheap_costs; /* a flag names one of gcc's cheap cost models, whatever the level */
    bool ignores_nans;    /* and the signs of zeros */
    bool reorders_floats, ignores_errno;
} CompilerSettings;

/* For NULL, which is code that we did not compile, the level is 0 and nothing is set. */
CompilerSettings read_settings(const CompilerUsed *compiler);
/* Whether the compiler vectorises loops at its level, be it only because a flag asks. */
bool level_vectorizes(const CompilerUsed *compiler, const CompilerSettings *settings);
