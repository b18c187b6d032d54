/* Copies a printed part of a program into a small program of its own, without reading any text. It
 * can then be compared by structure with another.
 *
 * An excerpt has what was printed and no more, and of that only what a comparison needs: text,
 * marks, regions, blocks and values, but no types, attributes or lists of uses. What
 * its operations refer to outside it is kept as hashes. */
#pragma once

#include "ir/print/print.h"

typedef struct {
    const IrProgram *program;
    Str text; /* the program's, or a copy of that */
    const IrPrintedPiece
        *pieces; /* an IrLayout's, of which the part has those from `first` to `end` */
    uint32_t first, end;
    uint32_t first_line; /* the printed line that is to be the excerpt's line 1 */
    bool hides_debug;    /* as the printer did */
} IrPrintedPart;

/* NULL when memory runs out. */
IrProgram *ir_excerpt_create(const IrPrintedPart *part);
