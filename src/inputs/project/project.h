/* Source code as an input: one file, or all that a compile database lists. */
#pragma once

#include "inputs/project/built/ninja.h"
#include "inputs/toolchains/build/session.h"

#define DATABASE_NAME "compile_commands.json"
/* Where in a project's folder that may be. */
#define DATABASE_PLACES WORDS(DATABASE_NAME, "build/" DATABASE_NAME)

typedef ARRAY(TranslationUnit) TranslationUnits;

typedef struct {
    const char *name;
    const strata_input_options *options;
    TranslationUnits units;
    /* The last units may be dependencies. They are not listed, and are searched only for what they
     * seem to define. */
    size_t dependency_count;
    BuildSession session;
    /* Of the project's own build; see built/. */
    uint64_t database_modified_ns; /* 0 unless the units are those of a compile database */
    NinjaFolders ninja;
    pthread_mutex_t programs_lock;
    ARRAY(struct Binary *) programs; /* the linked ones that have been opened */
    Arena arena;
} Project;

static inline size_t project_own_count(const Project *project) {
    return project->units.count - project->dependency_count;
}

/* Makes a project with no units. Add at least one, with its strings in the project's arena, and
 * then call project_identify_units. project_input's members take the result, and its `close`
 * destroys it. `name` and `options` must outlive it. */
Project *project_create(const char *name, const strata_input_options *options, Watch *watch,
                        Error *error);
bool project_identify_units(Project *project, Error *error);

/* Reads a compile_commands.json, and leaves out the entries that are not C or C++. */
bool units_read_database(TranslationUnits *units, Arena *arena, const char *path, Error *error);

extern const InputKind project_input, source_input;
