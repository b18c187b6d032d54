/* Gives a listing the branches of a compiler's dump, in which a branch names a label that may be
 * defined further on. */
#pragma once

#include "base/map.h"
#include "listing/builder.h"

typedef struct {
    uint32_t from;
    uint64_t label; /* a hash */
    strata_edge_kind kind;
} LabelledBranch;

/* To start, zero it and set `listing`. */
typedef struct {
    Listing *listing;
    Map labels; /* a label's hash, to its line */
    ARRAY(LabelledBranch) branches;
} LabelledFlow;

void labelled_flow_define(LabelledFlow *flow, Str label, uint32_t line);
void labelled_flow_add_branch(LabelledFlow *flow, uint32_t from, Str label, strata_edge_kind kind);
/* The line of a label, or STRATA_NONE. */
uint32_t labelled_flow_find(const LabelledFlow *flow, uint64_t label);
/* Adds the branches to the listing, and frees the rest. One whose label was never defined has
 * unknown targets. */
void labelled_flow_finish(LabelledFlow *flow);
