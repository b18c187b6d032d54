/* Turns operations of an SSA program into lines of a listing. */
#pragma once

#include "inputs/ir/callees.h"
#include "ir/model/location.h"
#include "ir/print/print.h"
#include "listing/builder.h"

/* To start, zero it and set the first four members. */
typedef struct {
    const IrProgram *program;
    Listing *listing;
    bool full_debug_info;
    const IrFunctions *functions; /* the program's, for their identities; may be NULL */
    IrSink sink;
    IrLayout layout;
    Map positions;   /* where a location's text starts, to its position */
    Map definitions; /* a value, a block or an alias, to the line and column that name it */
    IrCallees callees;
    Buffer path, function;
    bool failed;
} IrLister;

/* Frees the lister. Fails if memory ran out at any time while it was used. */
bool ir_lister_deinit(IrLister *lister, Error *error);

/* Adds a function as a section, and as its data the constants and aliases that it mentions; with
 * full debug information, its metadata and attribute groups too. For 0 it adds the
 * whole program. */
void ir_list_function(IrLister *lister, IrId function);

void ir_append_identity(const IrProgram *program, const IrFunction *function, Buffer *out);
/* Appends the path of a place's file. */
void ir_append_path(const IrSourcePosition *place, Buffer *out);
