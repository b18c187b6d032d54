/* Which of a listing's lines can be folded away together, in a front end that folds. */
#pragma once

#include "listing/listing.h"

/* At least two lines. */
typedef struct {
    uint32_t first, last;
    bool starts_folded;
} LineFold;

/* Visits the folds. A function folds by its blocks, its data and its passes by their labels, and
 * other text as a whole. In a language with braces, such as MLIR or GIMPLE, each region folds too.
 * Two folds are apart or one holds the other, and no two start on one line. */
void folds_visit(const Listing *listing, void (*visit)(void *context, LineFold fold),
                 void *context);
