/* A function's code on its way to a listing. It is decoded into steps (decode.c), given the names
 * that relocations supply (fixups.c), and traced for the addresses that it computes (trace.c). */
#pragma once

#include "inputs/binary/image.h"

/* LLVM's disassemblers for one image, and what reading their text takes. For one thread. */
typedef struct {
    const Image *image;
    const Llvm *llvm;
    void *by_mode[MODE_DATA];
    void *att; /* set if that is the syntax to show */
    Tokenizer *tokenizer;
    Register results[4], base_register;
    Tokens tokens;
    Buffer scratch;
} Disassembler;

/* Deinitialise it even if this fails. */
bool disassembler_init(Disassembler *disassembler, const Image *image, const Llvm *llvm,
                       bool att_syntax, Error *error);
void disassembler_deinit(Disassembler *disassembler);

/* What a number in the code stands for. A zeroed one says that it is only a number. */
typedef struct {
    bool has_address;
    bool is_relocated; /* the number in the file is a placeholder */
    bool is_guess;     /* nothing but its value says that it is an address */
    bool is_indexed;   /* it is where an array starts */
    bool is_base;      /* it is the GOT itself, rather than its first slot */
    Form form;
    uint64_t address;
    const char *symbol; /* a relocation's, to which `addend` is added; or NULL */
    int64_t addend;
    const Spelling *spelling; /* a relocation's, in place of the one for `form` */
    uint32_t size;            /* what the instruction itself accesses there */
    uint32_t reach;           /* how far later ones do, through a register */
} Reference;

static inline bool reference_is_set(const Reference *reference) {
    return reference->has_address || reference->symbol;
}

typedef enum { STEP_INSTRUCTION, STEP_DATA, STEP_UNDECODED } StepKind;

/* An instruction, or up to a word of the data among them. */
typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    uint8_t size;
    StepKind kind;
    Mode mode;
    Instruction facts;
    Str text;       /* as LLVM has it */
    Str named_text; /* what the slots refer to */
    Effect effect;
    Reference reference, immediate; /* for the effect's two slots; a word of data has the first */
    /* On most processors gcc reaches neighbouring variables from one address, an anchor. */
    uint64_t anchor;
    bool is_traced;
    uint32_t label; /* its number, or 0 */
} Step;

/* Entry i leads to `origin + (entry << shift)`. */
typedef struct {
    uint64_t address, origin;
    uint32_t count;
    uint8_t entry_size, shift;
    bool is_signed;
} JumpTable;

#define NO_STEP UINT32_MAX

typedef struct {
    Disassembler *disassembler;
    const Image *image;
    ARRAY(Step) steps;
    Map step_numbers; /* by address */
    ARRAY(JumpTable) tables;
    Map table_numbers;
    uint64_t jump_slot; /* the word that it last jumps through, or 0 */
    Arena arena;        /* its `failed` stands for the whole body */
} Body;

void body_deinit(Body *body);

/* Appends the steps of a range of code. */
void body_decode(Body *body, uint64_t address, uint64_t size);
/* Appends those of an entry of the PLT, up to its jump. */
void body_decode_stub(Body *body, uint64_t address, Mode mode);

static inline Step *body_step_at(const Body *body, uint64_t address) {
    const MapValue *number = map_find(&body->step_numbers, address);
    return number ? &body->steps.items[number->number] : NULL;
}

static inline const JumpTable *body_table_at(const Body *body, uint64_t address) {
    const MapValue *number = map_find(&body->table_numbers, address);
    return number ? &body->tables.items[number->number] : NULL;
}

/* A step's two references, for an index below twice the number of steps. */
static inline Reference *body_reference(const Body *body, size_t index) {
    Step *step = &body->steps.items[index / 2];
    return index % 2 ? &step->immediate : &step->reference;
}

typedef ARRAY(uint64_t) Addresses;

/* Appends, in order, the addresses that are referred to; with `only_taken`, those that are not
 * read or written by the same instruction. */
void body_gather_addresses(Body *body, bool only_taken, Addresses *addresses);

void body_apply_relocations(Body *body);
/* What a relocation makes of a word of data. False if it has none. */
bool reference_of_word(const Image *image, uint64_t address, size_t size, Reference *reference);

/* `is_stub` says that the base register is set on entry. */
void body_trace(Body *body, bool is_stub);
/* Where an entry leads. False if that can't be read. */
bool jump_table_target(const Image *image, const JumpTable *table, uint32_t index,
                       uint64_t *target);
