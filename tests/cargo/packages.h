/* Cargo projects for tests. */
#pragma once

#include "project/sample_project.h"

/* Moves to a new folder of the scratch folder, which is a copy of fixtures/cargo. */
void enter_workspace(const char *name);
/* Writes a package in a folder. `manifest` follows its [package] table, and `root` is "lib.rs" or
 * "main.rs". */
void write_package(const char *folder, const char *name, const char *manifest, const char *root,
                   const char *source);
/* Moves to a new folder with a library `top`, whose `value` returns a constant of the library
 * `low`, which is 111. */
void enter_two_libraries(const char *name);
