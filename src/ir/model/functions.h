/* A program's functions, for those who pick one by name. */
#pragma once

#include "ir/model/program.h"

typedef struct {
    IrId op;
    Str symbol; /* as the linker knows it */
} IrFunction;

/* Those that have a body, in the order of the text. */
typedef struct {
    const IrProgram *program;
    ARRAY(IrFunction) list;
    Arena arena;
} IrFunctions;

/* Deinitialise it even after a failure. */
bool ir_functions_init(IrFunctions *functions, const IrProgram *program, Error *error);
void ir_functions_deinit(IrFunctions *functions);
