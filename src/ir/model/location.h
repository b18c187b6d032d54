/* Where an operation came from, as LLVM's `!dbg` or MLIR's `loc(…)` has it. */
#pragma once

#include "ir/model/program.h"

/* The text that describes a place. It is empty for none. */
typedef IrSpan IrLocation;

/* The source position that a location names. Its strings are still escaped as in the IR's text, and
 * are empty if unknown. */
typedef struct {
    Str folder, file, function;
    uint32_t line, column;
    IrLocation caller; /* of the call, if `function` was inlined */
} IrSourcePosition;

/* The location of an instruction, or of a function's definition. */
IrLocation ir_location(const IrProgram *program, IrId op);
/* False if the location names no file. */
bool ir_read_position(const IrProgram *program, IrLocation location, IrSourcePosition *place);
