/* Finds the function that one of MLIR's symbol references names, as in `func.call @f` or
 * `gpu.launch_func @kernels::@add`. */
#pragma once

#include "ir/model/functions.h"

/* To start, zero it and set `functions`. */
typedef struct {
    const IrFunctions *functions;
    Map by_path, by_op; /* to indexes of the functions; filled in by the first search */
    Buffer path;        /* its `failed` says that memory has run out */
} IrCallees;

void ir_callees_deinit(IrCallees *callees);

/* `mark` is one of the operation `user`. NULL if it names no function that has a body. */
const IrFunction *ir_callees_find(IrCallees *callees, IrId user, const IrMark *mark);
