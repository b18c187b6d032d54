/* Compiles a unit with a view's insertions in it, and leaves the user's files as they are. */
#pragma once

#include "inputs/toolchains/build/compilation.h"

/* Fails if the build has insertions that its compiler can't take. */
bool insertions_check(const Build *build, Error *error);
void insertions_digest(const ViewOptions *options, Digest *key);

/* Writes edited copies in the compilation's folder, and adds the words that name the source to
 * compile, in place of the build's own. The dependencies that result are the user's files. */
bool insertions_add_source(Compilation *compilation, Words *words, Error *error);
