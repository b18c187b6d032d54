/* Reads where an instruction sends control straight from its bytes. It needs no LLVM, and is fast
 * enough to sweep all the code of a large program. */
#pragma once

#include "inputs/binary/image.h"

typedef enum {
    SKIM_OTHER,
    SKIM_NOP,
    SKIM_FILLER, /* what linkers put between functions, and which traps if run: int3, zeroes */
    SKIM_TRAP,
    SKIM_RETURN,
    SKIM_JUMP,
    SKIM_BRANCH, /* a conditional jump */
    SKIM_CALL,
    SKIM_ADDRESS, /* puts `target` in a register */
    /* Only ARM has these. */
    SKIM_LITERAL, /* loads `count` bytes from `target`, among the code */
    SKIM_TABLE,   /* jumps by the table that follows it, whose entries have `count` bytes */
    SKIM_IF_THEN, /* makes the next `count` instructions conditional */
} SkimKind;

/* In a relocatable file a target may be a placeholder. */
typedef struct {
    uint64_t target;
    SkimKind kind;
    uint8_t size; /* two instructions that make one address are taken together */
    uint8_t count;
    bool has_target;   /* false for an indirect call or jump */
    bool is_tail_call; /* an indirect jump of a form that no switch has */
    bool may_leave;    /* ARM's conditional return or indirect jump, whose kind is SKIM_OTHER */
    bool changes_mode; /* a call between ARM and Thumb */
} Skimmed;

/* Whether more than sizes and padding can be told of this processor: x86, ARM, AArch64 and RISC-V.
 */
bool skim_knows(const Image *image);
/* The instruction that starts `code`, which is not empty. The image must have an architecture, and
 * `mode` is not MODE_DATA. */
Skimmed skim_instruction(const Image *image, uint64_t address, Str code, Mode mode);

/* Whether the target of the jump at `address` is only a placeholder, for the linker to fill in. */
bool skimmed_has_placeholder(const Image *image, uint64_t address, Skimmed jump);

static inline bool skimmed_is_padding(Skimmed instruction) {
    return instruction.kind == SKIM_NOP || instruction.kind == SKIM_FILLER;
}

static inline bool skimmed_falls_through(Skimmed instruction) {
    return (instruction.kind < SKIM_FILLER || instruction.kind > SKIM_JUMP) &&
           instruction.kind != SKIM_TABLE;
}
