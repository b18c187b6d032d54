/* Picking functions of an SSA program by the name that a user typed. */
#pragma once

#include "ir/model/functions.h"
#include "names/target.h"

/* The functions' names, for target_find. `functions` must outlive the result. */
Names ir_function_names(const IrFunctions *functions);

/* The index of the function whose path `name` is, such as `kernels::add` or `@kernels::@add`; or
 * SIZE_MAX if there is none. A symbol that has namesakes is no path: `::add` is the outermost. */
size_t ir_find_path(const IrFunctions *functions, Str name);

/* The functions that `name`, with or without its `@`, means: one, or else all its namesakes in
 * other modules. Of clones, it means the first. Free `matches->indexes` after a success. */
bool ir_find_functions(const IrFunctions *functions, const char *name, Matches *matches,
                       Error *error);
/* Finds the one function that `name` means. If it means several, this fails with STRATA_AMBIGUOUS
 * and lists their paths. */
bool ir_find_function(const IrProgram *program, const char *name, IrId *op, Error *error);
