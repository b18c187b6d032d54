/* AArch64, with every extension that LLVM knows. */
#include "inputs/binary/architectures/architecture.h"

#define PAGE_SIZE 4096

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)file, (void)mode, (void)features;
    return (Processor){
        "aarch64",
        .features = llvm_version >= 16 ? "+all" : "+v9a,+sve2,+fullfp16,+crypto,+i8mm,+bf16,+mte"};
}

static void refine(const ObjectFile *file, const BinaryInstruction *instruction,
                   Computation *computation, Addressing *addressing) {
    (void)file, (void)instruction;
    if (computation->action == ACTION_PART) addressing->pc &= ~(uint64_t)(PAGE_SIZE - 1);
    if (computation->index) addressing->slot = (Slot){0};
}

const Architecture aarch64_architecture = {
    .backend = "AArch64",
    .syntax = STRATA_SYNTAX_AARCH64,
    .comment = "//",
    .processor = processor,
    .measure = measure_word,
    .refine = refine,
    .has_mapping_symbols = true,
    .has_anchors = true,
    .direct = {[FORM_PC_LOW] = {":lo12:", ""}},
    .through_slot = {[FORM_WHOLE] = {":got:", ""},
                     [FORM_PC_HIGH] = {":got:", ""},
                     [FORM_PC_LOW] = {":got_lo12:", ""}},
    .through_thread_slot = {[FORM_PC_HIGH] = {":gottprel:", ""},
                            [FORM_PC_LOW] = {":gottprel_lo12:", ""}},
};
