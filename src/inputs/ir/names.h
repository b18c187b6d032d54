/* Picking a function of an SSA program by the name that a user typed. */
#pragma once

#include "ir/model/functions.h"
#include "names/target.h"

/* For target_find. It refers to `functions`. */
Names ir_function_names(const IrFunctions *functions);

/* The function that `name`, with or without its `@`, means; the first, if it has clones. */
bool ir_find_function(const IrProgram *program, const char *name, IrId *op, Error *error);
