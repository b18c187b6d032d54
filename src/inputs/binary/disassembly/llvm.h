/* LLVM's disassemblers, from the library that $STRATA_LLVM names; else from Strata's own, which has
 * this machine's processor alone; else from the newest libLLVM that is installed. */
#pragma once

#include "base/error.h"

/* No instruction's text is as long as this. */
#define MAX_INSTRUCTION_TEXT 200

typedef struct {
    void *library;
    unsigned version; /* the major one */
    void *(*create)(const char *triple, const char *cpu, const char *features, void *context,
                    int tag_type, void *describe_operand, void *find_symbol);
    int (*set_options)(void *disassembler, uint64_t options);
    size_t (*decode)(void *disassembler, const uint8_t *bytes, uint64_t size, uint64_t address,
                     char *text, size_t capacity);
    void (*dispose)(void *disassembler);
} Llvm;

/* `backend` is LLVM's name for a family of processors, such as "X86". */
bool llvm_init(Llvm *llvm, const char *backend, Error *error);
void llvm_deinit(Llvm *llvm);

typedef struct {
    const char *triple, *cpu, *features;
    bool is_intel;
} Processor;

/* A disassembler serves one thread, and remembers Thumb's IT blocks from one call to the next.
 * Free it with `dispose`. */
void *llvm_create_disassembler(const Llvm *llvm, const Processor *processor, Error *error);
