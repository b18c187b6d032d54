/* Canonical names for the values and blocks of a program that was read. */
#pragma once

#include "base/buffer.h"
#include "ir/model/program.h"

typedef struct {
    const IrProgram *program;
    uint32_t *values, *blocks; /* each one's number plus 1, or 0 if it has none yet */
    uint32_t next[2];          /* for `%N`, and for Paddle's `%arg_N` */
    IrId module;               /* the Paddle program that `next` is counting in */
    Map taken;                 /* numbers to avoid, since undefined names keep them */
} IrNumbering;

bool ir_numbering_init(IrNumbering *numbering, const IrProgram *program, Error *error);
void ir_numbering_deinit(IrNumbering *numbering);

/* An IrRenamer, whose context is an IrNumbering. */
bool ir_renumber(void *context, const IrMark *mark, Buffer *out);
