/* Interned types, and how each form spells them. */
#pragma once

#include "ir/model/program.h"

struct strata_ir_output {
    const IrProgram *program;
    IrForm form;
    Buffer *text;
    unsigned depth;
};

static inline size_t ir_element_count(const IrType *type) {
    return type->kind == STRATA_IR_VEC ? type->data.size / sizeof(IrId) : 0;
}

static inline const IrId *ir_elements(const IrType *type) {
    return (const IrId *)type->data.data;
}

/* `data` is copied if the type is new. */
IrId ir_intern_type(IrProgram *program, strata_ir_type_kind kind, IrId dialect, Str data);
/* The type that the program's form spells so. `text` must last as long as the program. */
IrId ir_read_type(IrProgram *program, Str text);
void ir_append_type(const IrProgram *program, IrId type, IrForm form, Buffer *out);
/* Whether two types are known to differ, and not just by their spacing or an alias. */
bool ir_types_disagree(const IrProgram *program, IrId a, IrId b);
/* Whether a type's text has one of MLIR's aliases: a `!name` or `#name` with no dialect. */
bool ir_mentions_alias(Str text);
