/* What the vectorisers of gcc and LLVM mean by their messages. */
#pragma once

#include "analysis/loops/loops.h"

#include <strata/why.h>

#define CAUSE_BIT(name) (1U << STRATA_CAUSE_##name)

/* Many messages are vague: "control flow in loop" may be an exit, a branch or errno. They give
 * suspects, and the code must tell which is guilty. */
typedef struct {
    unsigned suspects; /* a bit for each strata_cause_kind */
    /* For each cause that a message leaves no doubt of, a sentence that needs no other evidence. */
    const char *stated[STRATA_CAUSE_COST_MODEL + 1];
    bool has_words;           /* the vectoriser said something, even if it is not understood */
    bool found_it_legal;      /* it got as far as costs or instructions */
    bool found_dependence;    /* two accesses are to one array */
    bool lost_track_of_index; /* an address is no multiple of the count, as far as gcc can see */
    bool found_carried_value; /* and could not make a reduction of it */
    bool rejects_variable;    /* it is neither a counter nor a reduction, as far as LLVM can see */
    bool rejects_access;      /* what gcc can't vectorise is a load or a store */
    bool tests_for_overlap;   /* gcc vectorised it behind such a test */
    bool claims_success;
    bool is_cautious; /* gcc's cost model for -O2 forbade it */
} MessageReading;

MessageReading read_messages(const Listing *listing, const SourceLoop *loop);
