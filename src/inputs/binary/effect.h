/* What an instruction does, as far as it bears on addresses. Each architecture reads this from
 * LLVM's text, so that one tracer can follow addresses through the registers of them all. */
#pragma once

#include "base/patterns.h"
#include "isa/syntax/syntax.h"

/* The tokenizer's number for a family of registers, or one of these. */
typedef uint8_t Register;
enum { NO_REGISTER, REGISTER_PUSHED = 254 /* the top of the stack */, REGISTER_PC };

/* The part of an instruction's text that a name may replace. It is empty where LLVM left out
 * a 0. */
typedef struct {
    uint8_t start, end;
    const char *lead; /* goes before the name; NULL if there is no slot */
} Slot;

/* The part of an address that an operand holds. Each low part follows its high part. */
typedef enum {
    FORM_WHOLE,
    FORM_HIGH,
    FORM_LOW,
    FORM_PC_HIGH,
    FORM_PC_LOW,
    FORM_FROM_PC,   /* a word of data that is added to the program counter */
    FORM_FROM_BASE, /* a distance from the global offset table, or from RISC-V's gp */
    FORM_COUNT,
} Form;

/* These speak of the sum `base + (index << shift) + offset`. */
typedef enum {
    ACTION_NONE,
    ACTION_SUM,        /* `to` gets it; a jump's `to` is REGISTER_PC */
    ACTION_LOAD,       /* `to` gets `plus + (what is there << plus_shift)` */
    ACTION_ACCESS,     /* what is there is read or written */
    ACTION_PART,       /* `to` gets it, as the part of an address that `form` says */
    ACTION_UPPER_HALF, /* `offset` goes above the low 16 bits of `to` */
    ACTION_NUMBER,     /* `to` gets `offset`, which is no address */
    ACTION_SCALE,      /* `to` gets `base`, shifted or widened */
    ACTION_MASK,       /* `to` gets something no greater than `offset` */
    ACTION_COMPARE,    /* `base` is compared with `offset` */
} Action;

/* The unsigned comparisons, which are what guard a jump table. */
typedef enum { WHEN_OTHER, WHEN_ABOVE, WHEN_AT_LEAST, WHEN_AT_MOST, WHEN_BELOW } Condition;

#define MAX_WRITTEN 16

typedef struct {
    Action action;
    Form form;
    Condition condition;
    Register to, base, index, plus;
    Register compared[2]; /* by a branch that makes its own comparison */
    Register stored;      /* the register that ACTION_ACCESS writes to memory as a whole, if any */
    int32_t stack_growth; /* on x86, whose stack pointer moves within a function */
    Register gets_pc;     /* of a call that is made only to learn its own address */
    uint8_t shift, plus_shift;
    uint8_t size;         /* of the memory that is accessed, or 0 */
    bool is_signed;       /* a loaded value is, or is widened as if it were */
    bool may_be_absolute; /* `offset` may be a whole address */
    bool changes_mode;    /* a call between ARM and Thumb */
    int64_t offset;
    uint64_t pc; /* what REGISTER_PC reads as */
    Slot slot;   /* of `offset` */

    /* x86 may have an immediate as well. */
    Slot immediate_slot;
    int64_t immediate;
    bool immediate_may_be_absolute;

    Register written[MAX_WRITTEN]; /* with values that are not followed; ends at NO_REGISTER */
} Effect;

typedef struct {
    Str text;
    Str name;      /* of its first register */
    Str qualifier; /* its first other word: `lsl`, `dword` */
    Register base, index;
    uint8_t shift;
    bool is_memory, has_number, has_segment, writes_back;
    int64_t number;
    Slot slot; /* of the number */
} Term;

#define MAX_TERMS 6

/* An instruction's text, taken apart. */
typedef struct {
    const Tokenizer *tokenizer;
    Str text, mnemonic;
    Instruction facts;
    Term terms[MAX_TERMS]; /* its operands; those past `count` are zeroed */
    size_t count;
    Register listed[MAX_WRITTEN]; /* those in braces */
    uint64_t address;
    size_t size;
    bool is_thumb;
} Parsed;

/* Fills in all that comes from `parsed->text`. False when memory runs out. */
bool parse_instruction(Parsed *parsed, Tokens *scratch);

static inline bool term_is_register(const Term *term) {
    return term->base && !term->is_memory;
}

static inline bool term_is_number(const Term *term) {
    return term->has_number && !term->base && !term->is_memory;
}

static inline bool parsed_transfers(const Parsed *parsed) {
    return parsed->facts.flow >= FLOW_CALL && parsed->facts.flow <= FLOW_JUMP;
}

/* The operand in memory, or NULL. */
const Term *parsed_memory(const Parsed *parsed);
const Term *parsed_last(const Parsed *parsed);

/* Makes a term the effect's sum. */
void effect_take(Effect *effect, Action action, Register to, const Term *term);
/* The same for a number that counts from the program counter. */
void effect_take_relative(Effect *effect, Action action, Register to, const Term *term);
void effect_write(Effect *effect, Register written);
/* `names` are an architecture's words for each Condition after WHEN_OTHER. */
Condition condition_named(Str word, const char *const names[4]);
