/* A function's code on its way to a listing. It is decoded into items, each an instruction or a
 * word of data (decode.c), given the names that relocations supply (relocate.c), and traced for the
 * addresses that it computes (trace.c). */
#pragma once

#include "inputs/binary/functions/functions.h"
#include "isa/abi/convention.h"

/* LLVM's disassemblers for one image, and what reading their text takes. For one thread. */
typedef struct {
    const Image *image;
    const Llvm *llvm;
    void *by_mode[MODE_DATA];
    void *att; /* the AT&T disassembler, if that syntax is shown */
    Convention convention;
    const Tokenizer *tokenizer; /* the convention's */
    Tokenizer *att_tokenizer;
    Register base_register;
    Tokens tokens;
    Buffer scratch;
    struct RecentItem *recent_items; /* by a hash of their bytes; NULL if items can't be reused */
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
    bool is_weak;      /* the linker may put another object's `symbol` in its place */
    Form form;
    uint32_t unknown_type; /* the number of a relocation whose meaning is not known, or 0 */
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

typedef enum { CODE_ITEM_INSTRUCTION, CODE_ITEM_DATA, CODE_ITEM_UNDECODED } CodeItemKind;

/* An instruction, or up to a word of the data among them. */
typedef struct CodeItem {
    uint64_t address;
    const uint8_t *bytes;
    uint8_t size;
    CodeItemKind kind;
    Mode mode;
    Instruction facts;
    Str text;             /* as LLVM has it */
    Str named_text;       /* what the slots refer to */
    uint64_t family_bits; /* the register_family_bit of each register in it */
    Computation computation;
    Addressing addressing;
    Reference reference, immediate; /* for the two slots; a word of data has the first */
    /* On most processors gcc reaches neighbouring variables from one address, an anchor. */
    uint64_t anchor;
    const struct CodeItem *destination; /* of a jump or a branch within the function, or NULL */
    const struct CodeItem *landing_pad; /* where a call goes on if it throws, or NULL */
    uint32_t table;                     /* 1 + the index of the one that it jumps through, or 0 */
    uint32_t line;                      /* in the listing, once it is there */
    uint32_t label;                     /* its number, or 0 */
} CodeItem;

/* Families share bits, so a set of them can only rule a register out. */
static inline uint64_t register_family_bit(Register family) {
    return (uint64_t)1 << family % 64;
}

/* Entry i leads to `origin + (entry << shift)`. */
typedef struct {
    uint64_t address, origin;
    uint32_t count;
    uint8_t entry_size, shift;
    bool is_signed;
    bool is_cut; /* it goes on past the most entries that are read */
    /* These are numbers of items. */
    uint32_t first_jump;   /* the one that the tracer found it by */
    const uint32_t *cases; /* where its entries lead, without repeats */
    uint32_t case_count;
} JumpTable;

/* `rep movs`, or a call that may be to memcpy, with a known source and size. */
typedef struct {
    const CodeItem *copier;
    CodeItem *source; /* the item that has the address */
    uint32_t reach;   /* from that address */
} BlockCopy;

/* Finds the items of a function or a cold part by their addresses. */
typedef struct {
    uint64_t address, size;
    const uint32_t *numbers; /* for each byte, 1 + the number of the item that starts there, or 0 */
} PartItems;

/* A function with this many items is worth more than one thread, up to so many. */
#define MANY_ITEMS 4096
#define MAX_DECODERS 4

typedef struct {
    Disassembler *disassembler;
    const Image *image;
    /* In `item_arena`: a large function's take megabytes, for which an arena has huge pages. */
    struct {
        CodeItem *items;
        size_t count, capacity;
    } items;
    /* After a trace, the items that refer to something or make part of an address. Items are large,
     * so a pass over these alone saves most of its time. */
    ARRAY(CodeItem *) referring;
    ARRAY(PartItems) parts; /* by address */
    ARRAY(JumpTable) tables;
    Map table_numbers;
    ARRAY(BlockCopy) copies;
    Arena arena; /* its `failed` stands for the whole disassembly */
    Arena item_arena;
    Arena text_arenas[MAX_DECODERS]; /* what each thread decoded, if there were several */
} Disassembly;

void disassembly_deinit(Disassembly *disassembly);

/* Makes the items of a function, and after them those of its cold parts. Call it once. */
void disassembly_decode(Disassembly *disassembly, const BinaryFunction *function);

/* The item that starts at an address, or NULL. */
CodeItem *disassembly_item_at(const Disassembly *disassembly, uint64_t address);

static inline uint32_t disassembly_item_number(const Disassembly *disassembly,
                                               const CodeItem *item) {
    return (uint32_t)(item - disassembly->items.items);
}

static inline const JumpTable *disassembly_table_at(const Disassembly *disassembly,
                                                    uint64_t address) {
    const MapValue *number = map_find(&disassembly->table_numbers, address);
    return number ? &disassembly->tables.items[number->number] : NULL;
}

/* The two references of each item in `referring`, for an index below twice their number. */
static inline Reference *disassembly_reference(const Disassembly *disassembly, size_t index) {
    CodeItem *item = disassembly->referring.items[index / 2];
    return index % 2 ? &item->immediate : &item->reference;
}

/* Appends, in order, the addresses that are referred to; with `only_taken`, those that are not
 * read or written by the same instruction. */
void disassembly_gather_addresses(Disassembly *disassembly, bool only_taken, Addresses *addresses);

void disassembly_apply_relocations(Disassembly *disassembly);
/* What a relocation makes of a word of data. False if it has none. */
bool reference_of_word(const Image *image, uint64_t address, size_t size, Reference *reference);

void disassembly_trace(Disassembly *disassembly);

/* These two are in jump_tables.c, for the tracer. disassembly_add_table records that a jump goes
 * through a table, of at most `limit` entries unless that is 0. disassembly_finish_tables settles
 * each table's size and cases. */
void disassembly_add_table(Disassembly *disassembly, CodeItem *jump, JumpTable table,
                           uint32_t limit);
void disassembly_finish_tables(Disassembly *disassembly);
/* Where an entry leads. False if that can't be read. */
bool jump_table_target(const Image *image, const JumpTable *table, uint32_t index,
                       uint64_t *target);
