/* Which steps of a chain of inlined calls a reader wants: the line of their own that the code came
 * from, and the library function that it called, but not what that called in turn. */
#pragma once

#include "listing/listing.h"

/* Each is a position, or STRATA_NONE. */
typedef struct {
    uint32_t outermost; /* the line of the function that has the code */
    uint32_t own;       /* the innermost of the user's lines, which may be that one */
    uint32_t callee;    /* the step after it, in a library */
} OwnSource;

/* In a library's own function, its file counts as the user's. Steps with no line are passed over,
 * so `own` is STRATA_NONE if none has one. */
OwnSource own_source_find(const Listing *listing, uint32_t position);
