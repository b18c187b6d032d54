/* Puts verdicts together: begin one, add its evidence, and conclude it. Everything is copied.
 * Running out of memory sets the arena's `failed`, which the caller checks once at the end. */
#pragma once

#include "listing/listing.h"
#include "reports/check/rules.h"

typedef struct strata_verdict_list VerdictList;

struct strata_verdict_list {
    ARRAY(strata_verdict) verdicts;
    strata_coverage coverage;
    Arena arena;
    /* The verdict that has been begun: */
    strata_verdict open;
    ARRAY(const strata_evidence *) evidence;
};

/* `function` is NULL if the rule matches none. */
void verdict_begin(VerdictList *list, const Rule *rule, const strata_function *function);
/* `position` may be NULL. Evidence that repeats is dropped. */
void verdict_add(VerdictList *list, strata_evidence_kind kind, const Position *position,
                 const char *format, ...) PRINTF_LIKE(4);
/* A verdict that repeats is dropped too. */
void verdict_conclude(VerdictList *list, bool passed, const char *format, ...) PRINTF_LIKE(3);
