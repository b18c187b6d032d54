/* The programs and shared libraries that a project's units were linked into. Where link-time
 * optimisation (LTO) leaves no code in the objects, the code is only there. */
#pragma once

#include "inputs/project/built/freshness.h"

typedef struct {
    const char *path, *name;
    FileIdentity identity;
    const char *cause; /* why it is stale, or NULL */
    ARRAY(size_t) units;
    bool is_needed; /* one of those has its code nowhere else */
} LinkedProgram;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(LinkedProgram) all; /* those that are needed */
    bool *is_linked; /* for each unit, whether its code is only in them; NULL if none's is */
    Arena arena;
} LinkedPrograms;

/* Deinit `programs` either way. */
bool linked_programs_find(LinkedPrograms *programs, FreshnessChecker *checker, Error *error);
void linked_programs_deinit(LinkedPrograms *programs);

/* The result lasts as long as the project, since a program may be large. */
Binary *linked_program_open(const LinkedProgram *program, Project *project, Error *error);
