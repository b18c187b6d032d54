/* The part of a program that a value depends on. */
#pragma once

#include "ir/model/program.h"

/* Whether to keep each operation, in an array for the caller to free. The value is the one of that
 * name, with or without its `%`, inside `within` (or anywhere, for 0). */
bool *ir_slice(const IrProgram *program, IrId within, Str name, Error *error);

/* Sets `needed` for each definition of an alias or a resource that the kept operations inside
 * `within` lead to. `kept` may be NULL for all of them. */
void ir_keep_aliases(const IrProgram *program, IrId within, const bool *kept, bool *needed);
