/* Which of a listing's lines can be folded away together, in a front end that folds. */
#pragma once

#include "listing/listing.h"

/* At least two lines. */
typedef struct {
    uint32_t first, last;
    bool starts_folded;
} LineFold;

/* Visits the folds in order. A function folds by its blocks, its data and its passes by their
 * labels, and other text as a whole. */
void folds_visit(const Listing *listing, void (*visit)(void *context, LineFold fold),
                 void *context);
