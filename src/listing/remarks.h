/* A compiler's remarks, from when a producer adds them until the analysis gives each its line. */
#pragma once

#include "listing/listing.h"

/* What a remark says of a loop. */
typedef enum {
    CLAIM_NONE, /* it is for the remarks view */
    CLAIM_VECTORIZED,
    CLAIM_NOT_VECTORIZED,
    CLAIM_NEST_NOT_VECTORIZED, /* and it has other loops in it */
    /* These add to the last of those above. */
    CLAIM_DETAIL,
    CLAIM_REMAINDER_VECTORIZED,
} RemarkClaim;

/* What a producer knows of a verdict, beyond its words. */
typedef struct {
    RemarkClaim claim;
    uint32_t vector_bits, elements; /* of each pass through the vector loop; 0 if it does not say */
    bool has_callers;               /* its position tells which inlined copy it is about, if any */
    bool is_of_innermost;           /* the compiler says nothing of outer loops */
    bool may_be_foreign;            /* it names no function, so it may be about another's loop */
    bool is_reason; /* its place is where the reason arose, and a loop may have several such */
} VerdictFacts;

typedef struct Remark {
    Note note;
    uint32_t section; /* that of the function that was being added when it came */
    VerdictFacts facts;
} Remark;

/* A remark for listing_add_remarked_source, unless it is a repeat or the filters exclude it. */
void listing_add_remark(Listing *listing, strata_note_kind kind, Str pass, Str text,
                        uint32_t position);
/* One of the vectoriser's verdicts, which gets its loop when the listing is analysed. Repeats are
 * kept, since each is about another copy of a loop. So are those that the filters exclude, with no
 * text: they too account for a copy. */
void listing_add_verdict(Listing *listing, strata_note_kind kind, Str pass, Str text,
                         uint32_t position, VerdictFacts facts);
/* The body of a remarks view: adds to the current section, in order, each source line that a remark
 * added since the section began is about. Returns how many remarks that is. */
size_t listing_add_remarked_source(Listing *listing);

/* A hash of a remark's words that leaves out the numbers of a compiler's temporaries, as in `_12`,
 * which differ from one copy of a loop to the next. */
uint64_t remark_wording_key(Str text);
