/* A function, or a call inlined into one: its name, and where it is declared and called. */
#pragma once

#include "base/common.h"

typedef enum {
    NAME_IS_FINAL,       /* a linkage name, or a name in C */
    NAME_IS_UNQUALIFIED, /* such as `operator()`: the symbol table may know more */
    NAME_IS_AN_ALIAS,    /* assemblers describe each of a function's names as a function */
} NameQuality;

/* Names and files are NULL where unknown. */
typedef struct Scope {
    const struct Scope *caller; /* what it is inlined into, or NULL */
    const char *name;
    const char *declaration_file;
    const char *call_file;
    uint64_t address; /* where a function that is not inlined starts */
    uint32_t declaration_line, call_line, call_column, call_discriminator;
    NameQuality name_quality;
} Scope;
