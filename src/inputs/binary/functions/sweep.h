/* Walks through a range of code from start to end, one instruction after another. Stripping takes
 * away the symbols that tell ARM's code from Thumb's and from the data among it, so those are
 * worked out on the way. */
#pragma once

#include "inputs/binary/functions/skim.h"

typedef struct {
    const Image *image;
    uint64_t address; /* of the next instruction */
    Str code;         /* from there on */
    Mode mode;
    Map *literals; /* the end of the data that starts at each address; sweeps may share it */

    unsigned conditional_count; /* of the instructions that an `it` still governs */
    bool is_in_flow;            /* control surely comes to the next address, so no data is there */
    uint64_t table_reach;       /* the farthest case of the last SKIM_TABLE */
    bool failed;                /* memory ran out */
} CodeSweep;

/* A sweep that starts in the mode that the image gives its first address. */
CodeSweep sweep_over(const Image *image, uint64_t address, Str code, Map *literals);

/* Takes the next instruction; `code` must not be empty. A table's entries are taken with it. */
Skimmed sweep_next(CodeSweep *sweep);
/* Steps over a literal pool, if one is next. */
bool sweep_skip_data(CodeSweep *sweep);
/* Steps over padding. Returns whether some of it would trap. */
bool sweep_skip_padding(CodeSweep *sweep);
/* Steps over any run of the two. */
void sweep_skip_to_code(CodeSweep *sweep);
/* Where a function may start, judges from the bytes whether they are ARM's or Thumb's. */
void sweep_guess_mode(CodeSweep *sweep);
