/* Where LLVM's statements start and end, and what they mention. */
#pragma once

#include "ir/read/llvm_syntax.h"

/* A `blockaddress(@function, %block)`, which may come long before the function. */
typedef struct {
    uint32_t mark;
    Str function;
} LlvmBlockAddress;

typedef ARRAY(LlvmBlockAddress) LlvmBlockAddresses;

/* The statement being scanned. */
typedef struct {
    IrId op;
    const LlvmOpcode *opcode; /* NULL outside functions */
    bool is_define;
    LlvmBlockAddresses *block_addresses; /* where it adds those that it finds */
    IrBrackets brackets;
} LlvmStatement;

/* Marks what a statement mentions, and stops at its end or at the brace of a function's body. */
void llvm_scan(IrReader *reader, LlvmStatement *statement);
/* The name between two offsets, as ir/read/scope.h wants it. */
Str llvm_key(const IrReader *reader, uint32_t start, uint32_t end);
uint32_t llvm_read_number(IrReader *reader);
uint32_t llvm_past_label_name(const IrReader *reader, uint32_t at);
bool llvm_starts_module_item(const IrReader *reader, uint32_t at);
bool llvm_starts_label(const IrReader *reader, uint32_t at);
/* Tells a label from a message such as "warning: unused variable". */
bool llvm_label_ends_line(const IrReader *reader, uint32_t at);
/* The instruction's name, which for a call may follow a keyword. */
IrSpan llvm_find_opcode_name(const IrReader *reader, uint32_t at);
bool llvm_starts_instruction(const IrReader *reader, uint32_t at);
