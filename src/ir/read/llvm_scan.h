/* Where LLVM's statements start and end, and what they mention. */
#pragma once

#include "ir/read/llvm_syntax.h"

/* A `blockaddress(@function, %block)`, which may come long before the function. */
typedef struct {
    uint32_t mark;
    Str function;
} BlockAddress;

typedef ARRAY(BlockAddress) BlockAddresses;

/* The statement being scanned. */
typedef struct {
    IrId op;
    const LlvmOpcode *opcode; /* NULL outside functions */
    bool is_define;
    BlockAddresses *block_addresses; /* where it adds those that it finds */
    Brackets brackets;
} LlvmStatement;

/* Marks what a statement mentions, and stops at its end or at the brace of a function's body. */
void llvm_scan(Reader *reader, LlvmStatement *statement);
/* The name between two offsets, as ir/read/scope.h wants it. */
Str llvm_key(const Reader *reader, uint32_t start, uint32_t end);
uint32_t llvm_read_number(Reader *reader);
uint32_t llvm_past_label_name(const Reader *reader, uint32_t at);
bool llvm_starts_module_item(const Reader *reader, uint32_t at);
bool llvm_starts_label(const Reader *reader, uint32_t at);
/* Tells a label from a message such as "warning: unused variable". */
bool llvm_label_ends_line(const Reader *reader, uint32_t at);
/* The instruction's name, which for a call may follow a keyword. */
IrSpan llvm_find_opcode_name(const Reader *reader, uint32_t at);
bool llvm_starts_instruction(const Reader *reader, uint32_t at);
