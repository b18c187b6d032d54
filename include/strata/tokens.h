/* Assembly and intermediate languages as tokens, for colouring and analysis.
 *
 *     strata_syntax syntax;
 *     strata_syntax_recognize(text, size, &syntax, &error);
 *     strata_tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
 *     strata_tokenize(tokenizer, text, size, print_line, stdout, NULL);
 *     strata_tokenizer_destroy(tokenizer);
 *
 * Any bytes tokenize, and the tokens, joined, are the text. A tokenizer never changes once it is
 * made, so many threads may share one. */
#ifndef STRATA_TOKENS_H
#define STRATA_TOKENS_H

#include <strata/common.h>

typedef enum strata_syntax {
    STRATA_SYNTAX_GENERIC, /* anything else: GIMPLE, MIR, clang's AST, MLIR, other CPUs */
    STRATA_SYNTAX_INTEL,   /* x86, 32- and 64-bit, through AVX-512 */
    STRATA_SYNTAX_ATT,     /* the same in AT&T's notation */
    STRATA_SYNTAX_ARM,     /* 32-bit ARM and Thumb-2, with VFP and Neon */
    STRATA_SYNTAX_AARCH64, /* with Neon, SVE and SVE2 */
    STRATA_SYNTAX_RISCV,   /* with the V, bit-manipulation and compressed extensions */
    STRATA_SYNTAX_WASM,    /* WebAssembly, as LLVM prints it, with SIMD and atomics */
    STRATA_SYNTAX_LLVM,    /* LLVM IR */
    STRATA_SYNTAX_CIL,     /* .NET IL, as monodis and ikdasm print it */
} strata_syntax;

/* Judges by a sample of the text's lines. The answer is STRATA_SYNTAX_GENERIC if no other fits.
 * Fails only when memory runs out. */
STRATA_API bool strata_syntax_recognize(const char *text, size_t size, strata_syntax *syntax,
                                        strata_error *error);
/* "generic", "intel", "att", "arm", "aarch64", "riscv", "wasm", "llvm" or "cil". */
STRATA_API const char *strata_syntax_name(strata_syntax syntax);
/* False if no syntax has that name. */
STRATA_API bool strata_syntax_from_name(const char *name, strata_syntax *syntax);

typedef enum strata_token_kind {
    STRATA_TOKEN_MISC,            /* punctuation, white space, stray bytes */
    STRATA_TOKEN_DIRECTIVE,       /* .text, .p2align; LLVM's define */
    STRATA_TOKEN_DATA_DIRECTIVE,  /* .byte, .long, .asciz */
    STRATA_TOKEN_SOURCE_FILE,     /* .file, .cv_file */
    STRATA_TOKEN_SOURCE_LOCATION, /* .loc, .cv_loc */
    STRATA_TOKEN_LABEL,           /* what precedes a colon, without it; any .L name; 1b and 1f */
    STRATA_TOKEN_FUNCTION_BEGIN,  /* .Lfunc_begin0, .LFB0 */
    STRATA_TOKEN_FUNCTION_END,    /* .Lfunc_end0, .LFE0 */
    STRATA_TOKEN_IDENTIFIER,      /* symbols, LLVM's values, and mnemonics that the tables lack */
    STRATA_TOKEN_QUALIFIER,       /* dword, ptr, lsl, @PLT; types and keywords */
    STRATA_TOKEN_INSTRUCTION,     /* a mnemonic of no other kind, or a prefix such as lock */
    STRATA_TOKEN_CALL,
    STRATA_TOKEN_BRANCH, /* conditional */
    STRATA_TOKEN_JUMP,   /* unconditional */
    STRATA_TOKEN_RETURN, /* also ARM's pop {pc}, and WebAssembly's end_function */
    STRATA_TOKEN_SIMD,
    STRATA_TOKEN_REGISTER,
    STRATA_TOKEN_NUMBER, /* with its mark: $-1, #8 */
    STRATA_TOKEN_STRING,
    STRATA_TOKEN_COMMENT,
    STRATA_TOKEN_NEWLINE, /* LF or CRLF */
} strata_token_kind;

/* The name after STRATA_TOKEN_, in lower case: "data_directive". */
STRATA_API const char *strata_token_kind_name(strata_token_kind kind);

typedef enum strata_simd {
    STRATA_SIMD_NONE,
    STRATA_SIMD_PACKED,         /* computes on several elements */
    STRATA_SIMD_SCALAR,         /* computes on one */
    STRATA_SIMD_INFRASTRUCTURE, /* moves, shuffles, broadcasts or zeroes them */
} strata_simd;

/* "packed", "scalar" or "infrastructure"; NULL for STRATA_SIMD_NONE. */
STRATA_API const char *strata_simd_name(strata_simd simd);

/* A slice of one line. It is never empty. Frozen. */
typedef struct strata_token {
    uint32_t offset, size; /* in bytes, from the start of the line */
    uint8_t kind;          /* a strata_token_kind */
    uint8_t simd;          /* a strata_simd; set exactly when the kind is STRATA_TOKEN_SIMD */
    uint8_t family;        /* for a register: not 0, and equal for registers that overlap */
    bool blank;            /* white space within the line */
} strata_token;

typedef struct strata_tokenizer strata_tokenizer;

/* Fails when memory runs out, or `syntax` is not one. */
STRATA_API strata_tokenizer *strata_tokenizer_create(strata_syntax syntax, strata_error *error);
STRATA_API void strata_tokenizer_destroy(strata_tokenizer *tokenizer);

/* Receives the tokens of a line, its newline included. `line` points into the text; `tokens` lasts
 * only for the call. Return false to stop. */
typedef bool strata_line_visitor(void *context, const char *line, const strata_token *tokens,
                                 size_t count);

/* Visits each line in order. Fails only when memory runs out, or a line is 4 GiB or longer. */
STRATA_API bool strata_tokenize(const strata_tokenizer *tokenizer, const char *text, size_t size,
                                strata_line_visitor *visit, void *context, strata_error *error);

/* The register that names a family, such as "rax" or "v0"; NULL for 0. The tokenizer owns it. */
STRATA_API const char *strata_family_name(const strata_tokenizer *tokenizer, unsigned family);

/* One line that says what an instruction does, or NULL. There is one for the instructions that
 * compilers commonly emit on x86, AArch64 and WebAssembly. The text is static. */
STRATA_API const char *strata_describe_instruction(strata_syntax syntax, const char *mnemonic,
                                                   size_t size);

#endif
