/* Whether a fresh compile of a function gives the code that was built, or that ran. */
#pragma once

#include "listing/listing.h"

/* A listing, and the first section of one of its functions. */
typedef struct {
    const Listing *listing;
    size_t section;
} FunctionCode;

/* An instruction of the fresh code, and the line that it is in the built code. One that the linker
 * dropped has the line of the next. */
typedef struct {
    uint32_t fresh, built;
} InstructionPair;

/* A zeroed one is empty, and one may be used many times. */
typedef struct {
    ARRAY(InstructionPair) pairs; /* in order; all the fresh instructions but padding */
    bool is_one_source;           /* set it to compare no data or callees, but only instructions */
    bool failed;                  /* memory ran out */
} CodeMatch;

/* `built` is a disassembly, of an object or of linked code. Addresses, padding and what a linker
 * rewrites don't count.
 *
 * For a sure answer, `fresh` is a disassembled object in the same syntax, as in the machine view:
 * then mnemonics, operands, branch targets, callees and constants must agree. A compiler's text
 * spells instructions in other ways, so of that only registers and kinds of instruction are
 * compared. */
bool same_code(FunctionCode fresh, FunctionCode built, CodeMatch *match);

/* The first fresh instruction that is at or after a line of the built code, or STRATA_NONE. */
uint32_t code_match_fresh_line(const CodeMatch *match, uint32_t built_line);

static inline void code_match_deinit(CodeMatch *match) {
    array_deinit(&match->pairs);
}
