/* What the reader needs to know of LLVM's instructions and types. */
#pragma once

#include "ir/read/reader.h"

/* Where an instruction's text gives the type of its result. */
typedef enum {
    YIELDS_NOTHING,
    YIELDS_UNSTATED,
    YIELDS_FIRST_TYPE,
    YIELDS_SECOND_TYPE,
    YIELDS_CAST_TYPE,
    YIELDS_TRUTH,
    YIELDS_ADDRESS,
    YIELDS_RETURN_TYPE, /* which may be void */
} LlvmYield;

enum {
    LLVM_ENDS_BLOCK = 1 << 0,
    LLVM_STATES_ONE_TYPE = 1 << 1, /* for all of its operands, so no type follows a comma */
};

typedef struct {
    const char *name;
    LlvmYield yield;
    unsigned traits;
} LlvmOpcode;

/* NULL if there is none of that name. */
const LlvmOpcode *llvm_find_opcode(Str name);

/* The end of the `%name`, `@name` or `%"name"` whose sigil is at `at`. */
uint32_t llvm_past_name(const IrReader *reader, uint32_t at);
/* Whether the `%name` between two offsets is a type rather than a value or a label. Only its place
 * tells: a type and a value may have one name. `opcode` is NULL outside instructions. */
bool llvm_names_type(const IrReader *reader, IrSpan name, const LlvmOpcode *opcode,
                     const IrBrackets *brackets);

/* The first type between two offsets, after any keywords; empty if there is none. */
Str llvm_first_type(const IrReader *reader, uint32_t at, uint32_t end);
/* The type that directly precedes an operand, if it is a scalar or a vector. */
Str llvm_stated_type(const IrReader *reader, IrSpan operand);
/* The type of the result of the instruction whose operands lie between two offsets, if its text
 * gives it. */
Str llvm_result_type(const IrReader *reader, const LlvmOpcode *opcode, uint32_t at, uint32_t end);
