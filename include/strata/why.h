/* Why a loop is scalar, and which changes were found to vectorise it.
 *
 *     strata_why *why = strata_why_create(input, "sum", NULL, NULL, &error);
 *     const strata_why_loop *loop = strata_why_loop_at(why, 0);
 *     const strata_experiment *tried;
 *     for (uint32_t i = 0; (tried = strata_why_experiment(why, 0, i)); i++)
 *         if (tried->is_smallest) printf("%s: %s\n", loop->reason, tried->change);
 *     strata_why_destroy(why);
 *
 * To compare the code before and after a change, give the loop's `identity` to
 * strata_input_view_identity, with the loop's `options` and then with the experiment's.
 *
 * The result does not depend on its input, never changes, and owns all that it points to. A
 * function that takes a number returns NULL past the last. */
#ifndef STRATA_WHY_H
#define STRATA_WHY_H

#include <strata/inspect.h>

typedef struct strata_why strata_why;

typedef struct strata_why_options {
    size_t size;
    const strata_view_options *build; /* for its compiler, flags, level, CPU and syntax; or NULL */
    bool omit_experiments;            /* only give the causes, which is much quicker */
    /* NULL, or the one function to look in; the target is then "FILE:LINE", "0xADDRESS", or its
     * linkage name. */
    const char *identity;
} strata_why_options;

/* Explains each innermost loop of a function, or those at "FILE:LINE" or "0xADDRESS". `target` is
 * as for strata_input_view. This runs compilers, several at once; it never writes the user's files
 * or runs the program. `options` may be NULL. */
STRATA_API strata_why *strata_why_create(strata_input *input, const char *target,
                                         const strata_why_options *options, const strata_task *task,
                                         strata_error *error);
STRATA_API void strata_why_destroy(strata_why *why);

/* A sentence on what could not be done, such as experiments on a binary. */
STRATA_API const char *strata_why_note(const strata_why *why, uint32_t index);

/* What a compile made of a loop. */
typedef enum strata_outcome {
    STRATA_OUTCOME_SCALAR,
    STRATA_OUTCOME_VECTORIZED,
    /* It uses vectors, but only within one iteration, or beside a sum that is still scalar. */
    STRATA_OUTCOME_PARTLY,
    STRATA_OUTCOME_LIBRARY_CALL, /* a call to memcpy, memset or the like took its place */
    STRATA_OUTCOME_GONE,         /* it was unrolled in full, removed, or moved elsewhere */
    STRATA_OUTCOME_FAILED,       /* the code did not compile */
} strata_outcome;

/* "scalar", "vectorized", "partly", "library-call", "gone" or "failed"; NULL past the last. */
STRATA_API const char *strata_outcome_name(strata_outcome outcome);

/* A loop of the source, in one inlined copy. Unknown numbers are 0, and unknown strings NULL. */
typedef struct strata_why_loop {
    const char *function, *identity; /* whose code it is in; the name is readable */
    const char *file;
    uint32_t line, column;
    /* If it was inlined, the place in `function` of the call that led to it. */
    const char *call_file;
    uint32_t call_line;
    strata_loop_kind kind;
    strata_outcome outcome; /* scalar, vectorized or partly */
    uint32_t vector_bits;
    bool scalable;
    const char *remark; /* the compiler's own words */
    const char *reason; /* all its causes in plain words; NULL if it is vectorised */
    /* If it is, but a scalar version may run in its place: when that happens. */
    const char *fallback;
    /* Why some experiments were not run, such as a pragma that would break a dependence. */
    const char *untried;
    const strata_view_options *options;
} strata_why_loop;

STRATA_API const strata_why_loop *strata_why_loop_at(const strata_why *why, uint32_t index);

typedef enum strata_cause_kind {
    STRATA_CAUSE_UNKNOWN,
    STRATA_CAUSE_DISABLED, /* by the level, a flag or a pragma */
    STRATA_CAUSE_CALL,
    STRATA_CAUSE_ERRNO,
    STRATA_CAUSE_VOLATILE, /* or atomic */
    STRATA_CAUSE_EARLY_EXIT,
    STRATA_CAUSE_UNKNOWN_COUNT,
    STRATA_CAUSE_DEPENDENCE,
    STRATA_CAUSE_FLOAT_ORDER,
    STRATA_CAUSE_ALIASING,
    STRATA_CAUSE_BRANCHES,
    STRATA_CAUSE_STRIDE, /* or addresses that come from data */
    STRATA_CAUSE_INSTRUCTION,
    STRATA_CAUSE_COST_MODEL,
} strata_cause_kind;

/* The name after STRATA_CAUSE_, as in "early-exit"; NULL past the last. */
STRATA_API const char *strata_cause_kind_name(strata_cause_kind kind);

typedef struct strata_cause {
    strata_cause_kind kind;
    const char *text; /* whole sentences, with the names from the source between backquotes */
} strata_cause;

/* A loop that is not vectorised has at least one. */
STRATA_API const strata_cause *strata_why_cause(const strata_why *why, uint32_t loop,
                                                uint32_t index);

/* A call that is left in a loop. */
typedef struct strata_why_call {
    const char *callee; /* readable; NULL for a call through a pointer */
    const char *file;
    uint32_t line;
    const char *reason; /* why it was not inlined, in plain words; NULL if that is not known */
    const char *remark; /* the compiler's own words, or NULL */
} strata_why_call;

STRATA_API const strata_why_call *strata_why_call_at(const strata_why *why, uint32_t loop,
                                                     uint32_t index);

/* The most that a change puts at stake. */
typedef enum strata_safety {
    STRATA_SAFETY_SAME_RESULTS,
    STRATA_SAFETY_NEWER_CPU,    /* the program no longer runs on older processors */
    STRATA_SAFETY_OTHER_MATH,   /* rounding, NaNs, errno or floating-point exceptions may differ */
    STRATA_SAFETY_PROMISE,      /* it is right only if memory does not overlap; nothing checks */
    STRATA_SAFETY_WRONG_RESULTS /* it overrides a dependence that was found */
} strata_safety;

/* "same-results", "newer-cpu", "other-math", "promise" or "wrong-results"; NULL past the last. */
STRATA_API const char *strata_safety_name(strata_safety safety);

typedef struct strata_experiment {
    const char *change; /* in words: "-O3 -march=x86-64-v3", "#pragma GCC ivdep" */
    /* What to add to the command, ending in NULL, if flags alone make the change; else NULL. */
    const char *const *flags;
    const strata_view_options *options; /* the whole change, with any compiler and insertions */
    strata_outcome outcome;
    /* It vectorises the loop, is not known to be wrong, and no part of it was found to do so. */
    bool is_smallest;
    strata_safety safety;
    const char *risk;   /* in sentences; NULL if there is none to speak of */
    const char *remark; /* the compiler's words on the loop, or why it failed; or NULL */
    uint32_t vector_bits;
    bool scalable;
    /* llvm-mca's cycles for each element, both on the processor `timed_on`. They are 0, and that is
     * NULL, unless both loops could be timed and their elements counted. */
    double cycles_before, cycles_after;
    const char *timed_on;
    bool counts_all_branches; /* a loop has branches, and was timed as if all its code ran */
} strata_experiment;

/* The smallest that work come first: the safest at the head, and any that are no faster last. */
STRATA_API const strata_experiment *strata_why_experiment(const strata_why *why, uint32_t loop,
                                                          uint32_t index);

/* As `strata why` prints it; `whole` is its --all. `options` may be NULL. */
STRATA_API bool strata_why_render(const strata_why *why, const strata_render_options *options,
                                  strata_writer *write, void *context, strata_error *error);

#endif
