/* A platform's calling convention, by register: which ones a compiler may choose among, which carry
 * arguments and results, and which survive a call. */
#pragma once

#include "isa/abi/platform.h"
#include "isa/decode/decode.h"

/* The families that can be allocated are all below this. */
#define FAMILY_LIMIT 120

/* The bits of Convention.duties. A family with none is fixed, as the stack pointer is. */
enum {
    DUTY_SCRATCH = 1 << 0,
    DUTY_PRESERVED = 1 << 1, /* across calls; a callee may change any other that has a duty */
    DUTY_ARGUMENT = 1 << 2,
    DUTY_EARLY_ARGUMENT = 1 << 3, /* one of the first two, which most calls take */
    DUTY_RESULT = 1 << 4,
};

typedef struct {
    const Platform *platform;
    Tokenizer *tokenizer;
    uint8_t duties[FAMILY_LIMIT];
    bool is_grouped[FAMILY_LIMIT];
    Register integer_arguments[12]; /* in order */
    uint8_t integer_argument_count;
    Register integer_result, stack_pointer;
} Convention;

static inline bool syntax_has_registers(Syntax syntax) {
    return platform_of_syntax(syntax) != NULL;
}

/* A `platform` that is NULL, or of another instruction set, stands for any. False when memory runs
 * out; deinit it either way. */
bool convention_init(Convention *convention, Syntax syntax, const Platform *platform);
void convention_deinit(Convention *convention);

/* Whether another register could take this one's place with no other change to the code. Not so for
 * a fixed one, nor where a name does not tell all that it covers: ARM's s, d and q registers, and
 * RISC-V's vector groups. */
bool convention_may_rename(const Convention *convention, Register family);

/* A hash that is equal for registers that could stand in for each other: eax and r9d, or v1.4s and
 * v7.4s. */
uint64_t convention_width(const Convention *convention, Token token, Str name);
