/* Small projects for tests, and a compiler that keeps a log. */
#pragma once

#include "support/test.h"

#define KERNELS FIXTURES "/project/kernels.c"
#define SHAPES FIXTURES "/project/shapes.cc"
/* A command that lists the working folder, to show that nothing in it was written. */
#define SNAPSHOT "find . -printf '%%p %%s %%C@\\n' | sort"

/* Moves to a new folder of the scratch folder. It has `./logged`, which runs gcc. */
void enter_project(const char *name);
/* Writes a compile_commands.json in which `./logged -O2 FLAGS` builds each of the files, which are
 * separated by spaces. */
void write_database(const char *files, const char *flags);
/* Writes a compile_commands.json with one entry. */
void write_command(const char *file, const char *command);
/* Writes a compile_commands.json in which `COMPILER FLAGS` makes an object beside each of the
 * files, and then runs its commands. */
void build_project(const char *compiler, const char *files, const char *flags);
/* Has `./logged FLAGS` make the objects, and then writes the database as bear would. */
void trace_project(const char *files, const char *flags);
/* The names of the sources that `./logged` has compiled since the last call, sorted, with a space
 * after each. */
const char *take_compiled(void);
