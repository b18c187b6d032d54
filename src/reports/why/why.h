/* What `why` knows of each loop, and the steps that find it out.
 *
 * why.c picks the loops. For each, causes.c reads the compiler's words and the code, and
 * remedies.c says which changes those causes call for. Then search.c and experiments.c take turns:
 * one proposes sets of remedies, and the other compiles them and has judge.c find the loop again.
 */
#pragma once

#include "analysis/iteration/pace.h"
#include "analysis/loops/loops.h"
#include "analysis/mca.h"
#include "render/render.h"
#include "reports/why/remedies.h"

#include <strata/why.h>

typedef struct {
    strata_experiment public;
    RemedySet remedies;
    const char *const *flags; /* that it adds, whatever else it does */
    bool is_done;
    bool is_largest;       /* of those that had its outcome, none includes it */
    bool found_dependence; /* by the words of its compiler */
} Experiment;

/* What the causes leave for the choice of remedies, and for the wording of their risks. */
typedef struct {
    unsigned causes;     /* a bit for each strata_cause_kind */
    RemedySet suggested; /* by some detail of a cause */
    bool has_floats, stores, has_opaque_call;
    bool has_dependence; /* iterations touch the same memory, or may as far as anyone can promise */
    bool may_reduce_floats; /* so that a pragma that allows another order may change results */
    /* An OpenMP clause for each value that is carried; NULL if some value can't have one. */
    const char *reductions;
    const char *const *pointers; /* the variables that its accesses start from; ends in NULL */
    const char *written;         /* what it stores to, in words; or NULL */
} LoopTraits;

typedef enum { TIMED_ON_USUAL_CPU, TIMED_ON_WIDEST_CPU, TIMED_CPU_COUNT } TimedCpu;

typedef struct ExplainedLoop {
    strata_why_loop public;
    ARRAY(strata_cause) causes;
    ARRAY(strata_why_call) calls;
    ARRAY(Experiment) experiments;
    bool has_own_vectors; /* see LoopJudgement */

    /* The rest holds only while the result is being made. */
    const Listing *listing;
    const SourceLoop *source;
    LoopTraits traits;
    RemedyChoice choice;
    LoopPace pace;
    uint32_t elements; /* for each pass through its machine loop; 0 if that is not known */
    bool has_branches;
    LoopTiming timings[TIMED_CPU_COUNT]; /* each is made when it is first needed */
} ExplainedLoop;

struct strata_why {
    const char *target;
    const char *compiler; /* its name with no folder, or NULL */
    ARRAY(ExplainedLoop) loops;
    ARRAY(const char *) notes;
    Arena arena; /* its `failed` stands for the arrays too */
};

/* Unless it has that note already. */
void why_add_note(strata_why *why, const char *format, ...) PRINTF_LIKE(2);

/* Fills in a loop's causes, reason, traits and pace. */
void find_causes(ExplainedLoop *loop, ScopeTree *scopes, Arena *arena);
/* For a loop that is vectorised: fills in its `fallback`. */
void find_fallback(ExplainedLoop *loop, Arena *arena);
/* Lists the calls of each loop, and asks the compiler why it left them. */
bool explain_calls(strata_why *why, strata_input *input, const Task *task, Error *error);

/* Fills in what an experiment's remedies change, and what that risks. */
void describe_change(const ExplainedLoop *loop, Experiment *whole, Arena *arena);
/* Adds the experiments that the loop's results so far call for, if any. */
void search_propose(ExplainedLoop *loop, Arena *arena);
/* Marks the smallest that work, and sorts them. */
void search_conclude(ExplainedLoop *loop);
bool run_experiments(strata_why *why, strata_input *input, const Task *task, Error *error);

/* False only if llvm-mca timed it, and found little or no gain. */
static inline bool experiment_may_be_faster(const strata_experiment *experiment) {
    return !experiment->timed_on || experiment->cycles_after < 0.95 * experiment->cycles_before;
}

void why_write_text(const strata_why *why, Renderer *renderer);
void why_write_json(const strata_why *why, Renderer *renderer);
