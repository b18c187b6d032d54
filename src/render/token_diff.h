/* Finds the tokens in which the two lines of a changed row differ, so that they can stand out. A
 * label or a value that only has another name on the other side is not among them. */
#pragma once

#include "listing/listing.h"

/* Side 0 is the listing before, and side 1 the one after. For one thread at a time. */
typedef struct {
    struct TokenDiffSide {
        const Listing *listing;
        uint32_t *partners; /* for each line, the other side's in the same row, or STRATA_NONE */
        Tokens changed;     /* what token_diff_find found, in order */
        ARRAY(uint64_t) keys;
    } sides[2];
    ARRAY(uint32_t) matches;
    bool failed; /* memory ran out */
} TokenDiff;

/* Deinit it even if it has failed. */
void token_diff_init(TokenDiff *diff, const Listing *before, const Listing *after);
void token_diff_deinit(TokenDiff *diff);

/* Call this for every row of the listings' diff first. Either line may be STRATA_NONE. */
void token_diff_add_row(TokenDiff *diff, uint32_t before, uint32_t after);
/* The tokens of a line that its partner lacks. They last until the next call. */
const Tokens *token_diff_find(TokenDiff *diff, size_t side, uint32_t line);
