/* A program's functions, for those who pick one by name. */
#pragma once

#include "ir/model/program.h"

/* The strings end in NUL. */
typedef struct {
    IrId op;
    Str symbol; /* as the linker knows it */
    /* Tells it from every other function of the program. Each of MLIR's modules has names of its
     * own, so this is the symbol after those of the modules around it: `kernels::add`. A module
     * with no name is `#1`, `#2`, … among its like, and a file's one outermost module is left out.
     * If that is not enough, as in joined files, a later function has `#2`, `#3`, … at the end. */
    Str path;
    bool has_namesake; /* another function has its symbol */
} IrFunction;

/* The functions of a program that have a body, in the order of the text. */
typedef struct {
    const IrProgram *program;
    ARRAY(IrFunction) list;
    Arena arena;
} IrFunctions;

/* Deinitialise it even after a failure. */
bool ir_functions_init(IrFunctions *functions, const IrProgram *program, Error *error);
void ir_functions_deinit(IrFunctions *functions);

/* Whether it is MLIR's `builtin.module`, however that is spelled. */
bool ir_is_builtin_module(const IrProgram *program, IrId op);
/* The builtin module that holds all of a program, or 0. */
IrId ir_outermost_module(const IrProgram *program);
