/* What stands before the compiler in a command: variables, `env`, `cmake -E` and launchers. */
#pragma once

#include "inputs/toolchains/command/shell.h"

/* Where a program would run, and with what variables. */
typedef struct {
    const char *folder;
    Words environment;    /* changes to ours, as a Process takes them */
    const char *obstacle; /* NULL, or the first word that it takes a shell to act on */
    const char *host;     /* NULL, or a launcher that has a compiler of its own, as docker does */
} LaunchContext;

/* One program and its arguments. */
typedef struct {
    const ShellToken *words;
    size_t count;
} SimpleCommand;

bool word_is_assignment(const char *word);
/* Whether a program is named as compilers of C and C++ are, as `arm-none-eabi-g++-12` is. */
bool program_is_compiler(const char *path);

/* Acts on NAME=VALUE, or on a NAME to be removed. */
void launch_set(LaunchContext *context, const ShellToken *variable);
void launch_enter(LaunchContext *context, const ShellToken *folder, Arena *arena);

/* Takes from the front of `command` all that comes before the compiler, and acts on it. It stops
 * early at `sh -c`. Returns the first launcher that is not known to leave the code alone, or NULL.
 */
const char *launchers_take(SimpleCommand *command, LaunchContext *context, Arena *arena);
/* The script of `sh -c SCRIPT`, or NULL if the command is something else. */
const ShellToken *command_script(SimpleCommand command);
