/* What describes one syntax: its punctuation, its tables, and a hook for what tables cannot say.
 * Words are listed in the shorthand of pattern.h, in lower case. Each table ends with an
 * empty row. */
#pragma once

#include "isa/syntax/syntax.h"

/* What a mnemonic does. The first few are the values of Flow. */
typedef enum {
    OP_PLAIN = FLOW_NEXT,
    OP_CALL = FLOW_CALL,
    OP_BRANCH = FLOW_BRANCH,
    OP_JUMP = FLOW_JUMP,
    OP_RETURN = FLOW_RETURN,
    OP_TRAP = FLOW_TRAP,
    OP_NOP,
    OP_PREFIX,
    OP_PACKED,
    OP_SCALAR,
    OP_INFRASTRUCTURE,
    /* These two are plain unless their operands are vector or floating-point. */
    OP_COMPUTE, /* then packed or scalar */
    OP_MOVE,    /* then infrastructure */
} Operation;

enum {
    /* What happens to a memory operand. On x86, where it is the destination. */
    LOADS = 1 << 0,
    STORES = 1 << 1,
    NO_ACCESS = 1 << 2,
    PUSHES = 1 << 3,
    POPS = 1 << 4,
    /* With the same register as both sources, the result is a constant or a copy. */
    IDIOM = 1 << 5,
    /* It moves a single element, however wide the register. */
    ONE_ELEMENT = 1 << 6,
    /* The last operand is a symbol, even one that is spelled like a register. */
    TAKES_SYMBOL = 1 << 7,
    INDIRECT = 1 << 8,
    /* It is how a prologue derives the frame pointer from the stack pointer. */
    MAKES_FRAME = 1 << 9,
};

typedef struct {
    uint8_t operation;
    uint16_t flags;
    const char *words;
} MnemonicRow;

/* What a register is for, as bits. A general register has the first alone. */
enum {
    ROLE_GENERAL = 1 << 0,
    ROLE_STACK = 1 << 1,
    ROLE_FRAME = 1 << 2,
    ROLE_LINK = 1 << 3,
    ROLE_PC = 1 << 4,
    ROLE_ZERO = 1 << 5,
    ROLE_ELEMENT = 1 << 6, /* one element of a vector register, or a floating-point register */
    ROLE_VECTOR = 1 << 7,
    ROLE_SCALABLE = 1 << 8,
    ROLE_MASK = 1 << 9,
    ROLE_OTHER = 1 << 10,
};

/* Its words take consecutive families from `family`. A family is named after its first word, and a
 * word that an earlier row listed keeps that row's meaning. */
typedef struct {
    const char *words;
    uint8_t family;
    uint16_t roles;
    uint16_t bits;   /* of a vector register */
    uint8_t sharing; /* how many words in a row have one family, if several do */
} RegisterRow;

typedef struct {
    const char *words, *text;
} Description;

typedef struct {
    uint16_t roles; /* of all its registers */
    bool memory, lane;
    Str register_text; /* its first register, with any suffix: v0.4s */
    uint32_t first;    /* its first token that is not blank */
    uint32_t symbol;   /* its first name or label, or NO_TOKEN */
    uint32_t number;   /* its first number, or NO_TOKEN */
} Operand;

enum { MOST_OPERANDS = 8 }; /* further ones are merged into the last */

/* An instruction as it was written. */
typedef struct {
    Str line;
    const Token *tokens;
    size_t token_count;
    Str name; /* the mnemonic */
    Str stem; /* the part of it that the table knows */
    Operation operation;
    unsigned flags;
    Operand operands[MOST_OPERANDS]; /* destination first, in every syntax */
    size_t count;
    uint16_t roles, widest; /* over all the registers */
} Statement;

enum { MOST_STEMS = 3 };

typedef struct Scanner Scanner;

typedef struct {
    void (*scan_line)(Scanner *scanner, Instruction *instruction);
    const char *comment_marks; /* besides C's and C++'s comments */
    const char *name_marks;    /* what a name may hold besides letters, digits, _ and UTF-8 */
    char immediate_mark;       /* before a number */
    char memory_mark;          /* opens a memory operand */
    bool case_sensitive;
    bool marked_registers;   /* a name is a register only after % */
    bool suffixed_registers; /* v0.4s */
    bool leading_qualifiers; /* with nothing to qualify, `ptr` is a symbol */
    bool destination_last;
    bool quoted_names; /* 'name' */
    bool free_form;    /* a line that starts with an unknown word is not an instruction */

    const MnemonicRow *mnemonics;
    const RegisterRow *registers;
    const char *qualifiers;
    const char *braced_qualifiers; /* these are ordinary names outside { } */
    const char *directives;        /* those that have no leading dot */
    const Description *descriptions;

    /* What to look up, in order, for a mnemonic that is not in the table as it stands. */
    size_t (*stems)(Str name, Str stems[MOST_STEMS]);
    /* Corrects what instruction_analyze has made of the tables. */
    void (*refine)(const Statement *statement, Instruction *instruction);
} Dialect;

extern const Dialect generic_dialect, intel_dialect, att_dialect, arm_dialect, aarch64_dialect,
    riscv_dialect, wasm_dialect, llvm_dialect, cil_dialect;

/* NULL if `syntax` is not one. */
const Dialect *dialect_of(Syntax syntax);

/* A `stems` for mnemonics whose variants follow a dot. */
size_t stem_before_dot(Str name, Str stems[MOST_STEMS]);
