/* The tokens of a shell's command line. Nothing is expanded, and no shell is run.
 *
 * Some databases hold what a shell was given, and others quote only spaces, quotes and backslashes,
 * which is all that their format asks. So a character is an operator only where no path or macro
 * would have it: `R&D/a.c` and `-DMAX(a,b)=a>b` are each one word. */
#pragma once

#include "inputs/toolchains/command/words.h"

typedef enum {
    SHELL_WORD,
    SHELL_SEPARATOR, /* ; && || & */
    SHELL_PIPE,
    SHELL_OPEN, /* the parentheses of a subshell */
    SHELL_CLOSE,
    SHELL_INPUT, /* a redirection; the next word is its file */
    SHELL_OUTPUT,
} ShellTokenKind;

typedef struct {
    ShellTokenKind kind;
    const char *text; /* of a word, without its quotes */
    bool expands;     /* a shell would replace some of it: $NAME, $(...), `...` or ~ */
} ShellToken;

typedef ARRAY(ShellToken) ShellTokens;

/* Running out of memory marks the arena. False if a quote is left open. */
bool shell_split(ShellTokens *tokens, Arena *arena, Str line);
/* Adds a word that has been split off already, which may be an operator all the same. */
void shell_add_argument(ShellTokens *tokens, Arena *arena, Str word);
