/* One machine instruction, taken apart: its operands, and the registers that it reads and writes.
 * It is decoded from a line's tokens, so gcc's text, clang's and LLVM's disassembly all serve.
 * Decoding allocates nothing and can't fail. The condition flags, x87's stack and other special
 * registers are described only where an operand names them. */
#pragma once

#include "isa/syntax/syntax.h"

/* A family of overlapping registers, numbered as in Token.family, or one of these. */
typedef uint8_t Register;
enum {
    NO_REGISTER,
    REGISTER_UNKNOWN = UINT8_MAX - 1, /* as a Computation's index: some amount that is not told */
    REGISTER_PC,
};

typedef enum {
    ACCESS_NONE, /* named but not used, as the source of `xor eax, eax` or the memory of `lea` */
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
    /* Also a write that may not happen, or that picks its elements: cmov, a lane, a mask. */
    ACCESS_UPDATE = ACCESS_READ | ACCESS_WRITE,
} Access;

typedef enum {
    OPERAND_WORD, /* a condition, a rounding mode, the name of a system register */
    OPERAND_REGISTER,
    OPERAND_LIST,      /* `{r4-r7, lr}`; its registers are among the instruction's `uses` */
    OPERAND_IMMEDIATE, /* a number or a symbol's address; also where a direct branch goes */
    OPERAND_MEMORY,
} OperandKind;

/* What is done to a register operand, or to an address's index, before it is shifted left. */
typedef enum {
    MODIFIER_NONE,
    MODIFIER_ZERO_EXTEND,
    MODIFIER_SIGN_EXTEND,
    MODIFIER_OTHER, /* it is no simple sum: lsr, a negated index, `mul vl`, `a - b` of symbols */
} Modifier;

typedef enum {
    WRITE_BACK_NONE,
    WRITE_BACK_BEFORE, /* `[x0, #8]!`: the base becomes the address */
    WRITE_BACK_AFTER,  /* `[x0], #8`: the address is the base, which then moves by the rest */
} WriteBack;

/* Memory is at `segment:[base + (index << shift) + symbol + number]`. A shift or a post-index that
 * is written after a comma belongs to the operand before it. */
typedef struct {
    OperandKind kind;
    Access access; /* to the register, the list, or the memory itself */
    Register base; /* also the register itself, or a list's first */
    Register index;
    Register segment; /* only one that has a base of its own: fs or gs */
    Register mask;    /* AVX-512's {k1} */
    uint8_t shift;
    uint8_t count; /* of a list's registers */
    Modifier modifier;
    WriteBack write_back;
    uint16_t size; /* in bytes, of the register or of all the memory accessed; 0 if not known */
    bool has_number, has_lane;
    bool is_partial; /* see RegisterUse */
    int64_t number;

    /* These are parts of the line, or empty. */
    Str text;
    Str name;      /* of its first register */
    Str digits;    /* of its last number, with the sign */
    Str symbol;    /* a name or a label */
    Str specifier; /* how the symbol is relocated: @GOTPCREL, :lo12:, %hi */

    /* For src/isa itself. */
    uint16_t roles;       /* of `base` */
    uint8_t first_listed; /* in DecodedInstruction.listed */
    char letter;          /* in the row's form */
} Operand;

enum { MOST_OPERANDS = 8, MOST_LISTED = 32, MOST_USES = 64, IMPLIED = UINT8_MAX };

/* One use of a register. The program counter and a register that is always zero have none. */
typedef struct {
    Register family;
    uint8_t access;  /* an Access */
    uint8_t operand; /* the one that it is part of, or IMPLIED */
    uint8_t size;    /* of the low part that is used, in bytes; 0 if not known */
    /* The write leaves the rest of the register as it was, as in `sete al` and `sqrtss xmm0, xmm1`.
     * Compilers mostly don't care what that is. */
    bool is_partial;
} RegisterUse;

typedef struct {
    Str mnemonic; /* empty if the line has no instruction */
    /* False if the table does not have this instruction with these operands, or the line holds
     * several. Its operands are then all marked as updated, and it may use any other register or
     * memory as well. */
    bool is_known;
    bool is_conditional; /* ARM's moveq: in `uses`, its writes are updates */
    uint8_t word_size;
    uint8_t operand_count, use_count;

    /* For src/isa itself. */
    const Tokenizer *tokenizer;
    const struct MnemonicRow *row;
    Str stem;                             /* the part of the mnemonic that the table has */
    const char *reads, *writes, *updates; /* the implied registers */
    bool is_branch;
    bool cancels; /* its sources are one register, and the result is a constant */
    bool repeats; /* x86's rep */
    bool zeroes, clears_mask, broadcasts; /* AVX-512's {z}, its gathers, and {1to16} */
    bool merges;                          /* under an SVE predicate: p0/m */
    uint8_t listed_count;
    Register listed[MOST_LISTED];

    Operand operands[MOST_OPERANDS]; /* the destination first, in every syntax */
    /* The operands' registers in that order, then the implied ones. What a callee uses is not here:
     * see isa/abi/convention.h. A RISC-V vector group is known by its first register. */
    RegisterUse uses[MOST_USES];
} DecodedInstruction;

/* `word_size` is the bytes in a general register, or 0 if that is not known. In a syntax with no
 * table of effects, such as WebAssembly's, nothing is known. */
void instruction_decode(const Tokenizer *tokenizer, unsigned word_size, Str line,
                        const Token *tokens, size_t token_count, DecodedInstruction *decoded);

/* Its first operand in memory, or NULL. */
const Operand *decoded_memory(const DecodedInstruction *decoded);
