/* What rustc's two toolchains share: that for a file, and that for a crate of Cargo's. */
#pragma once

#include "inputs/toolchains/toolchain.h"

/* Adds the flags for a `cpu`, which may be NULL. Returns its architecture unless that is the
 * host's, but adds no --target. */
const CompileTarget *rustc_add_cpu(const char *cpu, Words *flags, Arena *arena);
/* Adds the flags for the options' safety checks, flags and level of optimisation. */
bool rustc_add_options(const ViewOptions *options, const char *folder, Words *flags, Arena *arena,
                       Watch *watch, Error *error);
/* Gives a build the flags of its crate, if it has one, and those of its options. */
bool rustc_configure_code(Build *build, bool is_shipped, Error *error);

/* Runs rustc with the build's flags and `more`, with its output in the compilation's folder. */
bool rustc_run(Compilation *compilation, const char *const *more, Error *error);
ArtifactMaker rustc_make_optimized_ir;
