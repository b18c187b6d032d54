/* Tells a listing what becomes of an exception from each call in assembly text. A `.cfi_lsda` names
 * the function's exception table, whose rows are differences between labels in the code. */
#pragma once

#include "inputs/assembly/index.h"

/* The listing's lines from one `.cfi_startproc` to the next. */
typedef struct {
    uint32_t first_line;
    Str table; /* its label; empty if it has none */
} UnwoundRange;

/* A zeroed one is ready, and serves one function after another. */
typedef struct {
    ARRAY(UnwoundRange) ranges;
    StrMap label_lines; /* in the ranges that have tables */
    bool failed;        /* memory ran out */
} TextHandlerFinder;

void text_handler_finder_deinit(TextHandlerFinder *finder);

/* Takes each statement of a function's code, shown or not. `line` is the listing's next. */
void text_handlers_follow(TextHandlerFinder *finder, const AsmStatement *statement, uint32_t line);
/* Once the function's code is in the listing from `first_line` on, adds its calls' handlers. */
void text_handlers_add(TextHandlerFinder *finder, const Assembly *assembly,
                       const IndexedFunction *function, Listing *listing, uint32_t first_line);
