/* Uses the public API with allocations failing. Each call must fail with STRATA_NO_MEMORY, or give
 * an answer that it gives when nothing fails. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "support/test.h"

#include <strata/inspect.h>

typedef struct {
    const void *subject; /* as try_failures was given it */
    Error error;         /* for the calls */
    strata_task task;
    bool may_be_refused; /* even when nothing fails */
    bool ran_out;        /* the last call did */

    Digest answer;
    Map right_answers;
    size_t failure, wrong_count;
} Trial;

typedef void Scenario(Trial *trial);

/* `most` bounds the sample, as in fail_allocations_in_turn. */
void try_failures(Scenario *scenario, const void *subject, size_t most);

/* These add to the answer of the call in hand. `text` may be NULL. */
void trial_note(Trial *trial, const char *text);
strata_writer trial_write;
/* Judges the call in hand, clears its error, and returns `succeeded`. */
bool trial_judge(Trial *trial, bool succeeded);

/* These judge the call that gave their argument, which may be NULL. The last two destroy it. */
strata_input *trial_input(Trial *trial, strata_input *input);
void trial_listing(Trial *trial, strata_listing *listing);
void trial_functions(Trial *trial, strata_function_list *list);
