/* The remarks that rustc loses.
 *
 * -Cremark reports nothing from link-time optimisation, and a release build does that even between
 * one crate's codegen units. The vectoriser runs there. So LLVM is asked to print those remarks
 * itself, and to print the name of each pass and function, which is all that says whose they are.
 */
#pragma once

#include "inputs/toolchains/build/compilation.h"

/* LLVM does not print a remark's kind. The vectoriser's wording tells it, but for other passes it
 * takes a compile for each kind. */
typedef enum {
    LTO_REMARKS_OF_VECTORIZER,
    LTO_REMARKS_PASSED,
    LTO_REMARKS_MISSED, /* with the vectoriser's reasons */
} LtoRemarks;

/* Returns rustc's flag for them, and keeps the compilation's rustc to one thread, since the lines
 * of several would be mixed. NULL on failure. */
const char *lto_remarks_request(Compilation *compilation, LtoRemarks which, Error *error);
/* Appends what rustc printed, as rustc_remarks_read takes it. */
void lto_remarks_append(Buffer *out, Str printed, LtoRemarks which);
