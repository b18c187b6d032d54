/* A source file and the command that builds it. */
#pragma once

#include "inputs/input.h"
#include "inputs/toolchains/command/words.h"

typedef enum {
    LANGUAGE_NONE,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_RUST,
    LANGUAGE_CSHARP,
} Language;

#define MODULE_EXTENSIONS ".cppm .ccm .cxxm .c++m .ixx"

/* By its extension. A header counts as the language that it is written in. */
Language language_of_file(Str path);
bool file_is_header(Str path);

typedef struct {
    const char *folder; /* where the command runs; absolute */
    const char *file;   /* absolute */
    const char *name;   /* for messages */
    Language language;
    const char *const *command; /* the compiler and its arguments; NULL for a lone file */
    IdentityPath identity;      /* what tells its functions from their namesakes in other units */
    const struct Crate *crate;  /* if cargo runs the command; else NULL */
    bool is_unbuilt;            /* whatever object its command names is not of this source */
    bool was_traced;            /* a tool such as bear saw the command run */
    /* Each of the rest may be NULL. The lists, like `command`, end in NULL. */
    const char *const *environment; /* what the command changes in ours, as a Process takes it */
    const char *const *notes;       /* on how our run of it differs from the project's */
    const char *refusal;            /* why we can't run it */
    const char *mirror;             /* that `folder` and `file` are in: see build/mirrored.h */
} TranslationUnit;

/* How a compiler's flags are spelt. */
typedef enum {
    COMMAND_GNU, /* as gcc and clang take them */
    COMMAND_CL,  /* see cl.h */
    COMMAND_CC1, /* see cc1.h */
} CommandSyntax;

/* A unit's command, taken apart. */
typedef struct {
    const char *compiler; /* NULL for a lone file */
    CommandSyntax syntax;
    const char *source; /* as the command spells it, which is what __FILE__ becomes */
    Words flags; /* with response files read in, in their usual spelling, and without the source */
    bool has_other_inputs; /* it compiles or links other files too */
    /* What the project's own run of the command writes, as absolute paths. The files may not exist.
     */
    const char *object;          /* NULL unless the command stops at an object, as -c does */
    const char *dependency_file; /* NULL unless it lists the headers that it read, as -MD does */
} UnitCommand;

/* Deinit `command->flags` either way. */
bool unit_read_command(const TranslationUnit *unit, UnitCommand *command, Arena *arena,
                       Watch *watch, Error *error);
/* Adds the user's `flags` in their usual spelling, with the words of each `@FILE` in its place. */
bool unit_expand_flags(const TranslationUnit *unit, const char *const *flags, Words *out,
                       Arena *arena, Watch *watch, Error *error);
