/* Finds a build's programs where nothing records its link commands, as under plain Make. They are
 * looked for beside the objects, where the commands ran, and in the usual folders there. */
#pragma once

#include "inputs/project/built/freshness.h"

typedef struct {
    const char *path;
    bool has_debug_info;
    Map sources; /* the hashes of the paths of the files that define its functions */
} ProgramCandidate;

typedef struct {
    ARRAY(ProgramCandidate) candidates;
} LinkGuess;

/* `objects` has one for each unit. Paths go in the arena, and running out of memory marks it. */
void link_guess_init(LinkGuess *guess, Project *project, const BuiltObject *objects, Arena *arena);
void link_guess_deinit(LinkGuess *guess);

/* It takes debug information to say so, unless there is no other program. */
bool link_guess_has_unit(const LinkGuess *guess, size_t candidate, const TranslationUnit *unit);

/* Whether a file is a program or a shared library. */
bool file_is_linked(const char *path, Arena *arena);
