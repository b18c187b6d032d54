/* The `passes` view: what each pass did to one function. */
#pragma once

#include "inputs/input.h"

/* Adds a section with the passes that changed the function `symbol`, each with its diff. `log` is
 * what clang writes on standard error given
 *
 *     -mllvm -print-changed=quiet -mllvm -print-before-changed
 *     -mllvm -filter-print-funcs=SYMBOL -mllvm -print-loop-func-scope
 *
 * or any other log that `strata ir passes` reads. `name` is for messages. Fails with
 * STRATA_NOT_FOUND if the log has dumps, but none of the function. */
bool pass_log_add_function(Str log, const char *name, Str symbol, Listing *listing,
                           const Task *task, Error *error);
