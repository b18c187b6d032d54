/* Choosing a compiler, and learning what it is. */
#pragma once

#include "inputs/toolchains/command/program.h"
#include "listing/compiler.h"

typedef struct {
    const char *name; /* what to run */
    CompilerKind kind;
    CommandSyntax syntax;
    const char *triple;     /* what it builds for unless told otherwise; empty if it does not say */
    unsigned major_version; /* for rustc, what follows the "1." */
    Digest identity;        /* changes when it is replaced, or would behave otherwise */
} Compiler;

/* Fills in `compiler` by asking the program `name`, a compiler of the unit's language, about
 * itself. A cached answer is used if the program's file and the environment are unchanged. */
bool compiler_identify(Compiler *compiler, const char *name, const TranslationUnit *unit,
                       BuildRequest *request, Arena *arena, Error *error);

/* Adds the words that run the compiler with `flags`, which are in their usual spelling. */
void compiler_command(const Compiler *compiler, const char *const *flags, Words *command,
                      Arena *arena);

/* The compiler to use for a source file that has no project. It may not be installed. */
const char *compiler_default(Language language, Arena *arena);
