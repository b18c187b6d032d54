/* Runs experiments side by side. Loops of one function that want the same change share a compile,
 * and the input's cache keeps it. */
#include "base/system/parallel.h"
#include "base/text/word_set.h"
#include "listing/compiler.h"
#include "reports/why/judge.h"
#include "reports/why/messages.h"
#include "reports/why/why.h"

#include <stdatomic.h>

typedef struct {
    ExplainedLoop *loop;
    Experiment *experiment;
} Trial;

/* Trials that one view serves. */
typedef struct {
    const Trial *trials;
    size_t count;
} TrialGroup;

typedef struct {
    strata_why *why;
    strata_input *input;
    const Task *task;
    Task inner_task; /* for the views, whose own progress would be noise */
    ARRAY(Trial) trials;
    ARRAY(TrialGroup) groups;
    atomic_size_t done;
    size_t total;
    pthread_mutex_t lock; /* over the arena, the loops and `error` */
    Error error;
} Experimenter;

static int compare_insertions(const ViewOptions *first, const ViewOptions *second) {
    int order = COMPARE(first->insertion_count, second->insertion_count);
    for (size_t i = 0; !order && i < first->insertion_count; i++) {
        const strata_insertion *a = &first->insertions[i], *b = &second->insertions[i];
        order = a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->column, b->column);
        if (!order) order = strcmp(a->file, b->file);
    }
    return order;
}

/* Functions come first, so that threads don't all wait for one compile of the unit that they share.
 */
static int by_view(const void *left, const void *right) {
    const Trial *a = left, *b = right;
    const strata_experiment *first = &a->experiment->public, *second = &b->experiment->public;
    int order = strcmp(a->loop->public.identity, b->loop->public.identity);
    if (!order) order = strcmp(first->change, second->change);
    return order ? order : compare_insertions(first->options, second->options);
}

/* The processor to time a change on, which must have its instructions; NULL for the usual one. */
static const char *cpu_to_time_on(const ExplainedLoop *loop, TimedCpu which) {
    if (which == TIMED_ON_WIDEST_CPU) return "avx512";
    const char *cpu = loop->public.options->cpu;
    /* llvm-mca's stand-ins for these lack AVX2. */
    return word_matches(str_of(cpu), "sse2 sse4 avx x86-sse* x86-64 x86-64-v2") ? NULL : cpu;
}

/* Not being able to time a loop is no failure. */
static bool time_loop(Experimenter *experimenter, const Listing *listing, uint32_t loop,
                      const char *cpu, LoopTiming *timing, Error *error) {
    Error problem = {0};
    bool timed = mca_time_loop(listing, loop, cpu, timing, &experimenter->inner_task, &problem);
    if (!timed && problem.status == STRATA_UNSUPPORTED) {
        pthread_mutex_lock(&experimenter->lock);
        why_add_note(experimenter->why, "No loop was timed: %s.", problem.message);
        pthread_mutex_unlock(&experimenter->lock);
        timed = true;
    }
    error_move(timed ? NULL : error, &problem);
    return timed;
}

static bool time_before(Experimenter *experimenter, ExplainedLoop *loop, TimedCpu which,
                        LoopTiming *timing, Error *error) {
    pthread_mutex_lock(&experimenter->lock);
    *timing = loop->timings[which];
    pthread_mutex_unlock(&experimenter->lock);
    if (timing->cycles > 0) return true;
    if (!time_loop(experimenter, loop->listing, loop->source->main, cpu_to_time_on(loop, which),
                   timing, error))
        return false;
    pthread_mutex_lock(&experimenter->lock);
    loop->timings[which] = *timing;
    pthread_mutex_unlock(&experimenter->lock);
    return true;
}

/* The elements in a pass through a loop, before and after a change; 0 if not known. If both loops'
 * addresses move by constants, that gives their ratio, and one count is enough. False when memory
 * runs out. */
static bool count_elements(const ExplainedLoop *loop, const Iteration *iteration, double *before,
                           double *after) {
    const Listing *listing = iteration->listing;
    double ratio = pace_ratio(iteration_pace(iteration), loop->pace);
    *before = loop->elements;
    uint32_t elements;
    ScopeTree scopes = {0};
    bool whole = loop_find_elements(listing, iteration->loop, &scopes, &elements);
    scope_tree_deinit(&scopes);
    *after = listing->loops.items[iteration->loop].summary->scalable ? 0 : elements;
    if (ratio > 0 && *before > 0) *after = *before * ratio;
    else if (ratio > 0) *before = *after / ratio;
    else if (loop->pace.least) *after = 0;
    return whole;
}

/* llvm-mca can only guess at a call, so a loop with one gets no figure. */
static bool measure(Experimenter *experimenter, const Trial *trial, const Listing *listing,
                    uint32_t after, Error *error) {
    ExplainedLoop *loop = trial->loop;
    strata_experiment *result = &trial->experiment->public;
    if (loop->listing->loops.items[loop->source->main].summary->calls ||
        listing->loops.items[after].summary->calls)
        return true;
    Iteration iteration;
    double elements_before, elements;
    bool whole = iteration_init(&iteration, listing, after);
    whole &= count_elements(loop, &iteration, &elements_before, &elements);
    bool has_branches = iteration.has_branches || loop->has_branches;
    iteration_deinit(&iteration);
    if (!whole) return FAIL_NO_MEMORY(error);
    if (elements_before < 1 || elements < 2) return true;
    TimedCpu which =
        trial->experiment->remedies & REMEDY_BIT(WIDEST_CPU) && syntax_is_x86(listing->syntax)
            ? TIMED_ON_WIDEST_CPU
            : TIMED_ON_USUAL_CPU;
    LoopTiming first, second;
    if (!time_before(experimenter, loop, which, &first, error) ||
        !time_loop(experimenter, listing, after, cpu_to_time_on(loop, which), &second, error))
        return false;
    if (first.cycles <= 0 || second.cycles <= 0) return true;
    result->cycles_before = first.cycles / elements_before;
    result->cycles_after = second.cycles / elements;
    result->counts_all_branches = has_branches;
    pthread_mutex_lock(&experimenter->lock);
    result->timed_on = arena_text(&experimenter->why->arena, str_of(second.cpu));
    pthread_mutex_unlock(&experimenter->lock);
    return true;
}

static void record(Experimenter *experimenter, const Trial *trial, strata_outcome outcome,
                   Str remark) {
    trial->experiment->public.outcome = outcome;
    pthread_mutex_lock(&experimenter->lock);
    if (remark.size)
        trial->experiment->public.remark = arena_text(&experimenter->why->arena, remark);
    pthread_mutex_unlock(&experimenter->lock);
}

/* Asked for a cross build, one compiler may build for the host, or hand over to the other. */
static bool is_other_compiler(const Listing *listing, const Listing *own) {
    return listing->compiler && listing->compiler->kind != own->compiler->kind &&
           str_equal(str_of(strata_listing_architecture(listing)),
                     str_of(strata_listing_architecture(own)));
}

static bool judge_trial(Experimenter *experimenter, const Trial *trial, const SourceLoops *loops,
                        Error *error) {
    const ExplainedLoop *loop = trial->loop;
    const Listing *listing = loops->listing;
    if (trial->experiment->remedies & REMEDY_BIT(OTHER_COMPILER) &&
        !is_other_compiler(listing, loop->listing)) {
        record(experimenter, trial, STRATA_OUTCOME_FAILED,
               STR("it does not build for this machine"));
        return true;
    }
    LoopJudgement judgement;
    if (!judge_counterpart(loop->listing, loop->source, loops, &judgement))
        return FAIL_NO_MEMORY(error);
    record(experimenter, trial, judgement.outcome,
           str_of(judgement.callee ? judgement.callee : judgement.remark));
    trial->experiment->public.vector_bits = judgement.vector_bits;
    trial->experiment->public.scalable = judgement.scalable;
    if (!judgement.loop) return true;
    trial->experiment->found_dependence = read_messages(listing, judgement.loop).found_dependence;
    return judgement.outcome != STRATA_OUTCOME_VECTORIZED ||
           measure(experimenter, trial, listing, judgement.loop->main, error);
}

/* The compiler's first error, or else our own message. */
static Str complaint_of(const Error *problem) {
    for (Str rest = str_of(problem->detail), line; str_next_line(&rest, &line);)
        if (str_contains(line, "error")) return str_skip(line, str_find(line, STR("error")));
    return str_of(problem->message);
}

static bool run_group(Experimenter *experimenter, const TrialGroup *group, Error *error) {
    const Trial *first = group->trials, *end = first + group->count;
    ViewOptions options = *first->experiment->public.options;
    options.omissions |= STRATA_OMIT_VARIABLES;
    Error problem = {0};
    Listing *listing =
        strata_input_view_identity(experimenter->input, first->loop->public.identity, NULL,
                                   &options, &experimenter->inner_task, &problem);
    if (!listing) {
        bool is_result = problem.status != STRATA_NO_MEMORY && problem.status != STRATA_CANCELLED;
        bool is_gone = problem.status == STRATA_NOT_FOUND;
        for (const Trial *trial = first; is_result && trial < end; trial++)
            record(experimenter, trial, is_gone ? STRATA_OUTCOME_GONE : STRATA_OUTCOME_FAILED,
                   complaint_of(&problem));
        error_move(is_result ? NULL : error, &problem);
        return is_result;
    }
    SourceLoops loops;
    bool done = source_loops_init(&loops, listing) || FAIL_NO_MEMORY(error);
    for (const Trial *trial = first; done && trial < end; trial++)
        done = judge_trial(experimenter, trial, &loops, error);
    source_loops_deinit(&loops);
    strata_listing_destroy(listing);
    return done;
}

static void run_job(void *context, size_t index, unsigned worker) {
    (void)worker;
    Experimenter *experimenter = context;
    const TrialGroup *group = &experimenter->groups.items[index];
    const char *change = group->trials->experiment->public.change;
    Error error = {0};
    task_progress(experimenter->task, change, experimenter->done, experimenter->total);
    if (!task_continue(experimenter->task, &error) || !run_group(experimenter, group, &error)) {
        pthread_mutex_lock(&experimenter->lock);
        error_move(experimenter->error.status ? NULL : &experimenter->error, &error);
        pthread_mutex_unlock(&experimenter->lock);
    }
    task_progress(experimenter->task, change, ++experimenter->done, experimenter->total);
}

/* Gathers the next round. False when memory runs out. */
static bool plan_round(Experimenter *experimenter) {
    strata_why *why = experimenter->why;
    experimenter->trials.count = experimenter->groups.count = 0;
    for (size_t i = 0; i < why->loops.count; i++) {
        ExplainedLoop *loop = &why->loops.items[i];
        size_t first = loop->experiments.count;
        search_propose(loop, &why->arena);
        for (size_t k = first; k < loop->experiments.count; k++)
            why->arena.failed |=
                !array_push(&experimenter->trials, (Trial){loop, &loop->experiments.items[k]});
    }
    if (why->arena.failed) return false;
    array_sort(&experimenter->trials, by_view);
    for (size_t i = 0; i < experimenter->trials.count; i++) {
        const Trial *trial = &experimenter->trials.items[i];
        if (i && by_view(trial - 1, trial) == 0) array_last(&experimenter->groups)->count++;
        else if (!array_push(&experimenter->groups, (TrialGroup){trial, 1})) return false;
    }
    experimenter->total += experimenter->groups.count;
    return true;
}

static void choose_all_remedies(strata_why *why) {
    SourceFiles sources = {0};
    for (size_t i = 0; i < why->loops.count && !why->arena.failed; i++) {
        ExplainedLoop *loop = &why->loops.items[i];
        if (loop->causes.count && loop->listing->compiler && loop->public.file &&
            loop->public.identity)
            choose_remedies(loop, &sources, &why->arena);
    }
    why->arena.failed |= sources.arena.failed;
    source_files_deinit(&sources);
}

bool run_experiments(strata_why *why, strata_input *input, const Task *task, Error *error) {
    Experimenter experimenter = {why, input, task, .lock = PTHREAD_MUTEX_INITIALIZER};
    copy_sized_struct(&experimenter.inner_task, sizeof(Task), task);
    experimenter.inner_task = (Task){sizeof(Task), .cancel = experimenter.inner_task.cancel};
    choose_all_remedies(why);
    do {
        if (!plan_round(&experimenter)) error_set_no_memory(&experimenter.error);
        else parallel_for(experimenter.groups.count, parallel_core_count(), run_job, &experimenter);
        for (size_t i = 0; i < experimenter.trials.count; i++)
            experimenter.trials.items[i].experiment->is_done = true;
    } while (experimenter.groups.count && !experimenter.error.status);
    for (size_t i = 0; i < why->loops.count; i++) search_conclude(&why->loops.items[i]);
    array_deinit(&experimenter.trials);
    array_deinit(&experimenter.groups);
    bool done = !experimenter.error.status;
    error_move(done ? NULL : error, &experimenter.error);
    return done;
}
