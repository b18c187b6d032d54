/* What the rest of the library asks of a line of assembly or IR: its tokens, and what its
 * instruction does. Create the tokenizer with strata_tokenizer_create (well under
 * a millisecond). */
#pragma once

#include "base/array.h"
#include "base/str.h"

#include <strata/tokens.h>

typedef strata_syntax Syntax;
typedef strata_tokenizer Tokenizer;
typedef strata_token Token;
typedef strata_token_kind TokenKind;
typedef ARRAY(Token) Tokens;

static inline bool syntax_is_assembly(Syntax syntax) {
    static const bool answers[] = {
#define DIALECT(value, name, is_assembly) [value] = (is_assembly),
#include "isa/dialects.def"
#undef DIALECT
    };
    return (size_t)syntax < COUNT_OF(answers) && answers[syntax];
}

Syntax tokenizer_syntax(const Tokenizer *tokenizer);
/* The family of a register, by any of its names; 0 for any other word. */
uint8_t register_named(const Tokenizer *tokenizer, Str name);

static inline Str token_text(Str line, Token token) {
    return (Str){line.data + token.offset, token.size};
}

/* An instruction's name, or a prefix such as `lock`. */
static inline bool kind_is_mnemonic(TokenKind kind) {
    return kind >= STRATA_TOKEN_INSTRUCTION && kind <= STRATA_TOKEN_SIMD;
}

static inline bool kind_is_label(TokenKind kind) {
    return kind >= STRATA_TOKEN_LABEL && kind <= STRATA_TOKEN_FUNCTION_END;
}

static inline bool kind_is_directive(TokenKind kind) {
    return kind >= STRATA_TOKEN_DIRECTIVE && kind <= STRATA_TOKEN_SOURCE_LOCATION;
}

/* Where control goes after an instruction. */
typedef enum {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target, or to the next instruction */
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_TRAP, /* nowhere: ud2, brk, unreachable */
} Flow;

/* The bits of Instruction.traits. */
enum {
    TRAIT_INDIRECT = 1 << 0,    /* the destination is in a register, memory or a table */
    TRAIT_CONDITIONAL = 1 << 1, /* a call, return or trap that may not happen, as ARM's `bxeq lr` */
    TRAIT_PADDING = 1 << 2,     /* some form of nop */
    TRAIT_SCALABLE = 1 << 3,    /* SVE or RISC-V V: `vector_bits` is the least that it can be */
    /* Memory addressed through the stack pointer, pushes and pops included. */
    TRAIT_STACK_LOAD = 1 << 4,
    TRAIT_STACK_STORE = 1 << 5,
    /* Memory addressed through rbp, x29, s0 and their like. That is stack traffic only if the
     * function has an instruction with TRAIT_SETS_FRAME; otherwise those are ordinary registers. */
    TRAIT_FRAME_LOAD = 1 << 6,
    TRAIT_FRAME_STORE = 1 << 7,
    TRAIT_SETS_FRAME = 1 << 8,
};

#define NO_TOKEN UINT32_MAX

/* The facts about a line's instruction. Token numbers count from the line's first token. */
typedef struct {
    uint32_t mnemonic; /* after any prefixes; NO_TOKEN if the line has no instruction */
    /* The label, name or number that a call, branch or jump goes to, or NO_TOKEN. It is `puts` in
     * both `call puts@PLT` and the indirect `call [rip + puts@GOTPCREL]`. In WebAssembly, a
     * branch's target is a depth. */
    uint32_t target;
    uint16_t traits;
    uint16_t vector_bits; /* of its widest vector; 0 if it touches one element at most */
    uint8_t flow;         /* a Flow */
    uint8_t simd;         /* a strata_simd; packed arithmetic is STRATA_SIMD_PACKED */
} Instruction;

static inline bool instruction_falls_through(const Instruction *instruction) {
    return instruction->flow <= FLOW_BRANCH || instruction->traits & TRAIT_CONDITIONAL;
}

/* Appends the tokens of one line, given without its newline, and fills in `instruction` unless that
 * is NULL. An unknown mnemonic is an identifier, and in assembly still counts as an instruction.
 * False when memory runs out, or the line is 4 GiB or longer.
 *
 * Tokens to know: `foo:` is a label and a misc; `puts@PLT` is an identifier and a qualifier;
 * `%rax`, `v0.4s`, `$-1` and `#8` are one token each; a quoted name keeps its quotes, and is a
 * label before a colon, an identifier in an instruction, and a string in a directive. */
bool tokenize_line(const Tokenizer *tokenizer, Str line, Tokens *tokens, Instruction *instruction);

/* Whether a compiler's text in Intel's syntax defines a symbol whose uses would read as those of a
 * register: a function called r8, or in LLVM's way of writing addresses, a table called rax. */
bool intel_text_is_ambiguous(Str text, bool is_from_llvm);

/* The first token of a line that is not blank, and what follows it. */
typedef struct {
    TokenKind kind;
    Str text, rest;
} LineStart;

/* A cheap look at a line of assembly. A blank line is STRATA_TOKEN_NEWLINE. Every instruction,
 * known or not, is STRATA_TOKEN_INSTRUCTION. A kind_is_label is being defined: `rest` follows its
 * colon. */
LineStart line_start(const Tokenizer *tokenizer, Str line);
