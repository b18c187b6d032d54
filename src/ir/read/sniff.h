/* Whether a file that could be anything is IR. recognize.h finds the form of a text that is known
 * to be IR, and looks far for a sign; this judges by the first statement alone, so that a source
 * file, a log or a document that quotes IR is not taken for it. */
#pragma once

#include "base/error.h"

typedef enum {
    IR_SNIFFED_OTHER,
    IR_SNIFFED_TEXT,
    IR_SNIFFED_BYTECODE, /* LLVM's bitcode or MLIR's bytecode */
    IR_SNIFFED_PASS_LOG,
    IR_SNIFFED_NOTHING, /* only comments and aliases so far */
} IrSniffed;

/* `head` is the start of a file. */
IrSniffed ir_sniff(Str head);

/* Fails, and names the command that converts it, if `head` starts bitcode or bytecode. */
bool ir_check_not_bytecode(Str head, const char *name, Error *error);
