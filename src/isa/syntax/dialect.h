/* What describes one syntax: its punctuation, its tables, and hooks for what tables cannot say.
 * Words are listed in the shorthand of base/text/patterns.h, in lower case. Each table ends with
 * an empty row. */
#pragma once

#include "isa/abi/platform.h"
#include "isa/decode/computation.h"

/* The kinds of instruction. The first few are the values of Flow. */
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
} MnemonicClass;

/* The bits of MnemonicRow.flags. */
enum {
    /* What happens to the memory operand, on a processor that has separate loads and stores. */
    LOADS = 1 << 0,
    STORES = 1 << 1,
    NO_ACCESS = 1 << 2,
    PUSHES = 1 << 3,
    POPS = 1 << 4,
    /* With the same register as both sources, the result is a constant, or a copy. */
    CANCELS = 1 << 5,
    COPIES = 1 << 6,
    /* It moves a single element, however wide the register. */
    ONE_ELEMENT = 1 << 7,
    /* The last operand is a symbol, even one that is spelled like a register. */
    TAKES_SYMBOL = 1 << 8,
    INDIRECT = 1 << 9,
    /* It is how a prologue derives the frame pointer from the stack pointer. */
    MAKES_FRAME = 1 << 10,
    /* The row is for vector operands only: without them, the mnemonic is another instruction. */
    NEEDS_VECTOR = 1 << 11,
    /* This bit and those above it are for each instruction set to define. */
    FIRST_OWN_FLAG = 1 << 12,
};

/* What an instruction computes from its sources, for instruction_compute. */
typedef enum {
    COMPUTES_OTHER,
    COMPUTES_MOVE, /* a copy, a load, a store or a constant; zeroes widen it */
    COMPUTES_SIGNED_MOVE,
    COMPUTES_ADDRESS,
    COMPUTES_ADD,
    COMPUTES_SUBTRACT,
    COMPUTES_PRODUCT, /* with a fourth operand, that is added */
    COMPUTES_SHIFT_LEFT,
    COMPUTES_SHIFT_RIGHT,
    COMPUTES_AND,
    COMPUTES_AND_NOT,
    COMPUTES_XOR,
    COMPUTES_COMPARISON,
} Arithmetic;

/* All that is known of some mnemonics.
 *
 * `forms` has a letter for each operand, destination first. Forms with different numbers of
 * operands are separated by `|`, and a final `*` stands for any number that are read.
 *
 *     r  read        w  written        u  updated: both        -  neither
 *     p  written in part: see RegisterUse.is_partial
 *
 * An instruction set may have more letters, which its refine_decoded settles. Registers in an
 * address are always read. A mnemonic may be in several rows: the first one classifies it, and the
 * first with a form that fits gives its effects. If none fits, they are unknown. */
typedef struct MnemonicRow {
    uint8_t operation; /* a MnemonicClass */
    uint16_t flags;
    const char *forms; /* may be NULL */
    const char *words;
    Arithmetic computes;
    const char *reads, *writes; /* registers that no operand names, or NULL */
} MnemonicRow;

/* The letters of the row's form for that many operands; NULL if it has none. */
const char *row_form(const MnemonicRow *row, size_t operand_count);
/* An operand's letter in such a form. */
char form_letter(const char *form, size_t operand);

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
    ROLE_GROUPED = 1 << 11, /* its name does not tell all that it covers */
    ROLE_HIGH_BYTE = 1 << 12,
    ROLE_SEGMENT = 1 << 13, /* one that has a base of its own */
    ROLES_INTEGER = ROLE_GENERAL | ROLE_STACK | ROLE_FRAME | ROLE_LINK | ROLE_PC | ROLE_ZERO,
};

/* A row of registers' names, which take consecutive families from `family`. A family is named after
 * its first word, and a word that an earlier row listed keeps that row's meaning. */
typedef struct {
    const char *words;
    uint8_t family;
    uint16_t roles;
    uint8_t sharing; /* how many words in a row have one family */
    /* In bytes, for each of those, or one for all. A general register with none is a word. */
    uint8_t sizes[4];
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
} ScannedOperand;

/* What the tokenizer notes of an instruction: enough to classify it, and much less than decoding
 * gives. Operands past MOST_OPERANDS are merged into the last. */
typedef struct {
    Str line;
    const Token *tokens;
    size_t token_count;
    Str name;               /* the mnemonic */
    Str stem;               /* the part of it that the table knows */
    const MnemonicRow *row; /* the first that lists it */
    MnemonicClass operation;
    unsigned flags;
    ScannedOperand operands[MOST_OPERANDS]; /* destination first, in every syntax */
    size_t count;
    uint16_t roles, widest; /* over all the registers */
} ScannedInstruction;

enum { MOST_STEMS = 3 };

/* What the lines of a text have shown so far, as the parts of a compiler's target. */
typedef struct {
    const char *cpu, *environment; /* or NULL */
    bool is_settled;               /* no later line can change them */
} TargetSigns;

/* A line that only one syntax has: it starts with `start`, and has `part` after that unless NULL.
 */
typedef struct {
    const char *start, *part;
} SyntaxSign;

typedef struct Scanner Scanner;
typedef struct BareWord BareWord;

typedef struct {
    void (*scan_line)(Scanner *scanner, Instruction *instruction);
    const char *comment_marks; /* besides C's and C++'s comments */
    const char *name_marks;    /* what a name may hold besides letters, digits, _ and UTF-8 */
    char immediate_mark;       /* before a number */
    char memory_mark;          /* opens a memory operand */
    bool case_sensitive;
    bool marked_registers;   /* a name is a register only after % */
    bool suffixed_registers; /* v0.4s */
    bool destination_last;
    bool post_indexes;    /* `[x0], #8` is one operand */
    bool braces_decorate; /* {k1}{z}; elsewhere they hold a list of registers */
    bool bare_addresses;  /* an unmarked symbol is the memory at it, except in a branch */
    bool quoted_names;    /* 'name' */
    bool free_form;       /* a line that starts with an unknown word is not an instruction */

    Syntax yields_to; /* wins a tie with this one, which compilers would have announced */

    const SyntaxSign *signs;
    const MnemonicRow *mnemonics;
    const RegisterRow *registers;
    const char *qualifiers;
    const char *braced_qualifiers; /* these are ordinary names outside { } */
    const char *directives;        /* those that have no leading dot */
    const Description *descriptions;
    const Platform *platforms; /* the first allows for all code in this syntax */
    Register stack_pointer, zero_register;

    void (*note_target)(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs);
    /* What to look up, in order, for a mnemonic that is not in the table as it stands. */
    size_t (*stems)(Str name, Str stems[MOST_STEMS]);
    /* A program may name a symbol like a register or a keyword, and compilers don't mark it. The
     * first of these judges one word by its neighbours. The second is given a whole instruction,
     * and returns the operand that can only be a symbol, or NULL; TAKES_SYMBOL comes first. */
    bool (*is_symbol)(const BareWord *word);
    ScannedOperand *(*symbol_operand)(ScannedInstruction *scanned);
    /* Corrects what instruction_analyze has made of the tables. */
    void (*refine)(const ScannedInstruction *scanned, Instruction *instruction);
    /* Corrects the operands' accesses and sizes and the implied registers, before uses are listed.
     */
    void (*refine_decoded)(DecodedInstruction *decoded);
    /* Corrects or completes what instruction_compute has made of the row. */
    void (*refine_computation)(const DecodedInstruction *decoded, Computation *computation);
} Dialect;

#define DIALECT(value, name, is_assembly) extern const Dialect name##_dialect;
#include "isa/dialects.def"
#undef DIALECT

/* NULL if `syntax` is not one. */
const Dialect *dialect_of(Syntax syntax);

/* For a refine_computation. computation_take sets the action and `to`, and makes `operand` the sum
 * (see Action). computation_take_relative also takes a bare number as a distance from the
 * instruction. */
void computation_take(Computation *computation, const DecodedInstruction *decoded, Action action,
                      Register to, const Operand *operand);
void computation_take_relative(Computation *computation, const DecodedInstruction *decoded,
                               Action action, Register to, const Operand *operand);
/* `names` are the mnemonics or suffixes for each Condition after WHEN_OTHER. */
Condition condition_named(Str word, const char *const names[4]);

/* A `symbol_operand` for where a load with no brackets reads the literal at a label. */
ScannedOperand *literal_operand(ScannedInstruction *scanned);
/* A `stems` for mnemonics whose variants follow a dot. */
size_t stem_before_dot(Str name, Str stems[MOST_STEMS]);
