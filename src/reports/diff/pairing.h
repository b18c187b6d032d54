/* Decides which function of one build is which of another. Identities settle most pairs. Code and
 * names settle the rest: files are renamed, clones come and go, and a stripped binary has no names.
 */
#pragma once

#include "reports/diff/alignment.h"

typedef struct {
    const char *name, *linkage_name, *identity; /* any may be NULL */
    uint64_t digest;                            /* of its shape */
} Candidate;

typedef struct {
    const Candidate *items;
    size_t count;
} Candidates;

/* A function of each side, or STRATA_NONE on one of them. */
typedef struct {
    uint32_t indexes[SIDE_COUNT];
} Pair;

typedef ARRAY(Pair) Pairs;

/* Pairs the two sides' functions. The pairs come in the order of the later side, followed by the
 * functions that only the earlier side has. False when memory runs out. */
bool pair_functions(const Candidates sides[SIDE_COUNT], Pairs *pairs);
