/* Writes a traced function as a compiler would have: its code (writer.c), with a name in place of
 * each address (naming.c), and then the data that it refers to (data.c). For one thread. */
#pragma once

#include "inputs/binary/body.h"
#include "inputs/binary/internal.h"

/* Something in read-only data that the function refers to. */
typedef struct {
    uint64_t address;
    const char *symbol; /* if NULL, it has a number */
    uint32_t number;
    uint64_t size;  /* a symbol's, or the most that an instruction reads; 0 if not known */
    uint32_t reach; /* see Reference */
    bool is_indexed;
    bool is_pointed_to; /* only other data refers to it */
} Datum;

typedef struct {
    Binary *binary;
    const Image *image;
    Listing *listing;
    bool omits_source;
    Disassembler disassembler;
    strata_frame *frames; /* STRATA_MAX_FRAMES of them */
    Map stub_slots;       /* the GOT's slot for each entry of the PLT met so far */
    Buffer line;
    bool marks_address; /* the line that holds `marked_address` is to be marked */
    uint64_t marked_address;

    /* These are about the current function. */
    const Routine *routine;
    Body body;
    ARRAY(Datum) data;
    Map data_by_address;
    uint32_t constant_count;
    bool is_in_data;
} Writer;

/* Deinitialise it even if this fails. */
bool writer_init(Writer *writer, Binary *binary, const ViewOptions *options, Listing *listing,
                 Error *error);
void writer_deinit(Writer *writer);
/* Adds a function under the name of one of its aliases. Running out of memory fails the listing. */
void writer_add_function(Writer *writer, const Routine *routine);

/* Adds `line` to the listing, and empties it. */
uint32_t writer_end_line(Writer *writer, uint32_t position);

/* Appends a symbol's name, in quotes if it needs them. */
void writer_put_symbol(Writer *writer, const char *symbol);
void writer_put_label(Writer *writer, const Step *step);
void writer_put_table_name(Writer *writer, const JumpTable *table);
void writer_put_datum_name(Writer *writer, const Datum *datum);
/* Appends the name for a reference. False, with nothing appended, if it is only a number after all.
 * `step` is the one that refers to it, or NULL for data. */
bool writer_put_reference(Writer *writer, const Reference *reference, const Step *step);

/* Has each address that is only the end of an array named after that array (ends.c). */
void writer_name_ends(Writer *writer);

/* Appends a comment that names what a step reaches from an anchor, if that is another thing. */
void writer_put_neighbour(Writer *writer, const Step *step);

/* Adds the entries of a table, and returns the address of its end. */
uint64_t writer_add_entries(Writer *writer, const JumpTable *table);
/* Adds a step that is not an instruction. */
uint32_t writer_add_data_step(Writer *writer, const Step *step, uint32_t position);
void writer_add_data_section(Writer *writer);
