/* Why a function that the user named has no code in a Cargo project, and how to get some. */
#pragma once

#include "inputs/cargo/workspace.h"
#include "inputs/project/scan/rust_source.h"

/* Improves on `error`, which says that `name` was not found, if the sources tell more. `definition`
 * is what those of the build say. */
void cargo_explain_absence(const CargoWorkspace *workspace, Str name, RustDefinition definition,
                           Error *error);
