/* One request to see a binary's code, as view.c and view_named.c share it. */
#pragma once

#include "inputs/binary/printer/printer.h"

typedef struct {
    Binary *binary;
    Listing *listing;
    const Task *task;
    AsmPrinter printer;
    /* The candidates for a name are the functions, and then these runs of inlinings. */
    const Inlinings *inlinings;
    ARRAY(size_t) inlined_away;
    bool follows_source; /* a source line or an inlined function was asked for */
    Buffer note, identity;
} BinaryViewer;

/* Adds `note` above the listing, unless it is empty, and empties it. */
void viewer_end_note(BinaryViewer *viewer);

/* The alias to show a function under. */
const BinaryFunction *viewer_best_alias(const BinaryViewer *viewer, const BinaryFunction *function);
/* NULL, or the name of another function whose source the debug information has at its address. */
const char *viewer_foreign_source(const BinaryViewer *viewer, const BinaryFunction *function);

/* `identity` is NULL unless the caller knows it already. */
bool viewer_add_function(BinaryViewer *viewer, const BinaryFunction *function, const char *identity,
                         Error *error);
bool viewer_add_named(BinaryViewer *viewer, const Target *target, Error *error);
bool viewer_add_identified(BinaryViewer *viewer, const Identity *wanted, Error *error);
