/* Source code as an input: one file, or all that a compile database lists. */
#pragma once

#include "inputs/toolchains/build/session.h"

typedef ARRAY(TranslationUnit) TranslationUnits;

typedef struct {
    const char *name;
    TranslationUnits units;
    BuildSession session;
    Arena arena;
} Project;

/* Reads a compile_commands.json, and leaves out the entries that are not C or C++. */
bool units_read_database(TranslationUnits *units, Arena *arena, const char *path, Error *error);

extern const InputKind project_input, source_input;
