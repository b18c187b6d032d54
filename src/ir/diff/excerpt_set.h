/* The structure of the IR in a listing, by which it can be compared after its input has gone. Each
 * function, with what follows it up to the next, is known by its first line in the listing.
 *
 * A listing of a few functions keeps an excerpt of each, and so stays small however large their
 * module. A listing of a whole program shares that instead, and excerpts are cut when asked for. */
#pragma once

#include "ir/diff/excerpt.h"

typedef struct {
    uint32_t line;
    IrProgram *excerpt; /* or NULL, and then it is cut from `part` */
    IrPrintedPart part;
} IrExcerptEntry;

/* A zeroed one is empty. Once filled, it may be read by many threads at once. */
typedef struct {
    ARRAY(IrExcerptEntry) entries; /* in the order of their lines */
    IrProgram *shared;
    IrPrintedPiece *shared_pieces;
    Buffer shared_text; /* a copy, if the program's own could change or go */
} IrExcerptSet;

void ir_excerpt_set_deinit(IrExcerptSet *set);

/* Holds on to a program that was printed whole, and takes over the layout's pieces. A set shares
 * only the first that it is offered. These two are false when memory runs out. */
bool ir_excerpt_set_share(IrExcerptSet *set, const IrProgram *program, IrLayout *layout);
bool ir_excerpt_set_add(IrExcerptSet *set, uint32_t line, IrPrintedPart part);

/* NULL if no function starts at that line. */
const IrExcerptEntry *ir_excerpt_set_find(const IrExcerptSet *set, uint32_t line);
/* The excerpt or the whole program. Use it only for what they share, such as the form. */
const IrProgram *ir_excerpt_entry_program(const IrExcerptEntry *entry);
/* Destroy the result. NULL when memory runs out. */
IrProgram *ir_excerpt_entry_open(const IrExcerptEntry *entry);
