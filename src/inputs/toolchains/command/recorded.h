/* A command as a build records it, which may be a small script: `cd sub && A=1 ccache gcc -c a.c`.
 */
#pragma once

#include "inputs/toolchains/command/shell.h"
#include "inputs/toolchains/command/unit.h"

/* Finds the run of a compiler in `tokens`. Given a unit with its `folder` and `file`, it sets the
 * `command`, `environment`, `language` and `notes`, and moves the `folder` if the command does. If
 * only a shell could run the command, it sets the `refusal`. If nothing is compiled, the unit is
 * left with no language. Running out of memory marks the arena. */
void unit_set_command(TranslationUnit *unit, const ShellTokens *tokens, Arena *arena);
