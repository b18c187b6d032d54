/* What disassembling a binary needs to know of each processor. A new one is a row in
 * architecture.c; to have its operands named as well, it is a file like riscv.c. */
#pragma once

#include "base/buffer.h"
#include "inputs/binary/disassembly/addressing.h"
#include "inputs/binary/disassembly/llvm.h"
#include "isa/abi/platform.h"
#include "object/object.h"
#include "object/relocation_type.h"

typedef enum { MODE_USUAL, MODE_THUMB, MODE_DATA } Mode;

typedef struct {
    const char *backend; /* LLVM's name for it */
    Syntax syntax;
    const char *comment; /* what starts one */
    /* What to ask LLVM to disassemble for. `features` is scratch space for the result's list of
     * features. */
    Processor (*processor)(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features);
    /* The size of the instruction that starts `code`, which is not empty, whether or not LLVM
     * knows it. Listing functions takes only this, and no disassembler. */
    size_t (*measure)(Str code, Mode mode);

    /* The rest may be left out. */
    /* Whether `code` is an invalid instruction that LLVM would crash on. */
    bool (*is_reserved)(Str code);
    /* Adjusts what src/isa says of an instruction, for what is peculiar to a binary or to LLVM's
     * text. */
    void (*refine)(const ObjectFile *file, const BinaryInstruction *instruction,
                   Computation *computation, Addressing *addressing);
    /* If the instruction is an alias that hides a zero offset, as RISC-V's `mv` does, appends its
     * full form, so that a name can replace the zero. */
    void (*spell_out)(Str text, size_t size, Buffer *out);
    const char *base_register; /* holds the base of FORM_FROM_BASE, at least in the PLT */
    bool has_mapping_symbols;
    /* An instruction that is no branch or call has the same text and meaning wherever it is, and
     * REGISTER_PC reads as a fixed distance from it. */
    bool decodes_alike_anywhere;
    bool has_anchors; /* see CodeItem */

    /* How a name is written in each Form: for an address itself, for the GOT slot that holds one,
     * and for the slot of a thread-local variable. */
    Spelling direct[FORM_COUNT], through_slot[FORM_COUNT], through_thread_slot[FORM_COUNT];
    Spelling stub; /* for an entry of the PLT */
} Architecture;

/* These are NULL for a processor that is not known. */
const Architecture *architecture_of(const ObjectFile *file);
const Platform *platform_of_object(const ObjectFile *file);

extern const Architecture x86_64_architecture, i386_architecture, arm_architecture,
    aarch64_architecture, riscv_architecture;

size_t measure_word(Str code, Mode mode);
size_t measure_x86_64(Str code, Mode mode);
size_t measure_i386(Str code, Mode mode);
/* Moves the slots to where they are in the same instruction's AT&T text. */
void move_slots_to_att(Addressing *addressing, Str text, const DecodedInstruction *decoded);
