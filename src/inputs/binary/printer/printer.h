/* Writes a traced function as a compiler would have: its code (printer.c), with a name in place of
 * each address (naming.c), and then the data that it refers to (data.c). For one thread. */
#pragma once

#include "inputs/binary/disassembly/disassembly.h"
#include "inputs/binary/functions/noreturn.h"
#include "inputs/binary/internal.h"

#define MAX_CONSTANT_SHOWN 512
#define MAX_STRING_SHOWN (4 * KIB)

/* Something in read-only data that the function refers to. */
typedef struct {
    uint64_t address;
    const char *symbol; /* if NULL, it has a number */
    uint32_t number;
    uint64_t size;  /* a symbol's, or the most that an instruction reads; 0 if not known */
    uint32_t reach; /* see Reference */
    bool is_indexed;
    bool is_pointed_to; /* only other data refers to it */
} Constant;

typedef struct {
    Binary *binary;
    const Image *image;
    Listing *listing;
    bool omits_source;
    Disassembler disassembler;
    strata_frame *frames; /* STRATA_MAX_FRAMES of them */
    NoreturnFinder noreturn;
    Buffer line;
    bool marks_address; /* the line that holds `marked_address` is to be marked */
    uint64_t marked_address;

    /* These are about the current function. */
    const BinaryFunction *function;
    Disassembly disassembly;
    ARRAY(uint32_t) positions; /* of each item; empty if no source is wanted */
    uint32_t declaration;      /* the function's own position */
    ARRAY(Constant) data;
    Map data_by_address;
    uint32_t constant_count;
    bool is_in_data;
} AsmPrinter;

/* Deinitialise it even if this fails. */
bool asm_printer_init(AsmPrinter *printer, Binary *binary, const ViewOptions *options,
                      Listing *listing, Error *error);
void asm_printer_deinit(AsmPrinter *printer);
/* Adds a function under the name of one of its aliases. Running out of memory fails the listing. */
void asm_printer_add_function(AsmPrinter *printer, const BinaryFunction *function);

/* Adds `line` to the listing, and empties it. */
uint32_t asm_printer_end_line(AsmPrinter *printer, uint32_t position);

/* Appends a symbol's name, in quotes if it needs them. */
void asm_printer_put_symbol(AsmPrinter *printer, const char *symbol);
void asm_printer_put_label(AsmPrinter *printer, const CodeItem *item);
void asm_printer_put_table_name(AsmPrinter *printer, const JumpTable *table);
void asm_printer_put_constant_name(AsmPrinter *printer, const Constant *constant);
/* Appends the name for a reference. False, with nothing appended, if it is only a number after all.
 * `item` is the one that refers to it, or NULL for data. */
bool asm_printer_put_reference(AsmPrinter *printer, const Reference *reference,
                               const CodeItem *item);

/* What a call goes to, once stubs and the GOT are seen through. */
Reference asm_printer_find_callee(AsmPrinter *printer, const CodeItem *call);

/* Once the function's code is in the listing, adds what is known of its flow (control_flow.c). */
void asm_printer_add_control_flow(AsmPrinter *printer);

/* The function that holds an address. Inferred ones count only while one of them is being printed,
 * so that no other pays for finding them. */
const BinaryFunction *asm_printer_function_at(const AsmPrinter *printer, uint64_t address);
/* The symbol that holds an address of data. One with no size marks only its own. */
const Symbol *asm_printer_variable_at(const AsmPrinter *printer, uint64_t address);

/* Has each address that is only the end of an array named after that array (ends.c). */
void asm_printer_name_ends(AsmPrinter *printer);

/* Appends a comment that names what an item reaches from an anchor, if that is another thing. */
void asm_printer_put_neighbour(AsmPrinter *printer, const CodeItem *item);

/* Extends the reach of each reference whose data is copied whole, as a local array's initial value
 * is. */
void asm_printer_measure_copies(AsmPrinter *printer);
/* Adds the entries of a table, and returns the address of its end. */
uint64_t asm_printer_add_entries(AsmPrinter *printer, const JumpTable *table);
/* Adds an item that is not an instruction. */
uint32_t asm_printer_add_data_item(AsmPrinter *printer, const CodeItem *item, uint32_t position);
void asm_printer_add_data_section(AsmPrinter *printer);
/* Whether an unnamed constant is shown as a string, however code that takes its address reads it.
 */
bool asm_printer_find_sure_string(const AsmPrinter *printer, uint64_t address, Str *text);

/* ---- numbers.c ---- */

/* How much of the start of `bytes` is text. */
size_t leading_text_size(Str bytes);

typedef enum { ADDRESS_UNLIKELY, ADDRESS_POSSIBLE, ADDRESS_LIKELY } AddressOdds;

/* How likely a number is to be an address, for a reference that has `is_guess` set. */
AddressOdds asm_printer_judge_number(const AsmPrinter *printer, const Reference *reference);
/* Takes back the guesses that can't be right: those in position-independent code, and numbers that
 * go with memory too narrow for a pointer. */
void asm_printer_drop_guesses(AsmPrinter *printer);

/* What a constant may hold beside numbers and relocated pointers. */
typedef struct {
    uint64_t start;
    bool has_distances; /* of 4 bytes, from its own start */
    bool has_addresses; /* that no relocation tells of */
} ConstantLayout;

/* Works out what a constant may hold. This may read all of it. */
ConstantLayout asm_printer_find_layout(const AsmPrinter *printer, uint64_t start, uint64_t size);

typedef struct {
    Reference target;
    size_t size; /* 0 if there is no pointer */
    bool is_distance;
} DataPointer;

DataPointer asm_printer_find_pointer(const AsmPrinter *printer, ConstantLayout layout,
                                     uint64_t address);

/* ---- handlers.c ---- */

/* Once the function's code is in the listing, adds its calls' handlers. */
void asm_printer_add_handlers(AsmPrinter *printer);
/* A hash of the exception table of a function or cold part, wherever that lies. */
uint64_t asm_printer_hash_handlers(AsmPrinter *printer, const BinaryFunction *part);

/* ---- checksum.c ---- */

/* As asm_printer_find_layout, but a large constant is read only once. */
ConstantLayout asm_printer_layout_of(AsmPrinter *printer, uint64_t start, uint64_t size);
/* The checksum of a constant, less its first `skipped` bytes. */
uint32_t asm_printer_checksum(AsmPrinter *printer, uint64_t start, uint64_t size, uint64_t skipped);
