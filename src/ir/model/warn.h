/* Warnings about a program's text, each with its line and a caret. */
#pragma once

#include "base/task.h"
#include "ir/model/program.h"

/* Past this many, warnings are only counted. */
#define IR_MAX_WARNINGS 100

typedef struct {
    const Task *task;
    size_t count;
} IrWarnings;

void ir_warn(IrWarnings *warnings, const IrProgram *program, uint32_t offset, const char *format,
             ...) PRINTF_LIKE(4);
/* Says how many were left out, if any were. */
void ir_warnings_finish(const IrWarnings *warnings, const char *name);

/* Warns of each thing that strata_ir_verify would. */
void ir_verify(const IrProgram *program, IrWarnings *warnings);
