/* Compares two recordings, usually of two builds, by function and by loop: did the change help?
 *
 *     strata_profile_diff *diff = strata_profile_diff_create(before, after, NULL, &error);
 *     const strata_cost_change *change;
 *     for (uint32_t i = 0; (change = strata_profile_diff_function(diff, i)); i++)
 *         if (change->trend == STRATA_TREND_MORE) printf("%s is slower\n", change->name);
 *     strata_profile_diff_destroy(diff);
 *
 * A weight is a sum of samples' periods: nanoseconds for a clock, and else a count of the event. So
 * recordings at different rates compare. docs/profiles.md says how noise is judged.
 *
 * Changes are numbered from 0, largest first, and a function that takes a number returns NULL past
 * the last. All results last as long as the diff, which never changes. */
#ifndef STRATA_PROFILE_DIFF_H
#define STRATA_PROFILE_DIFF_H

#include <strata/profile.h>

/* Destroy it before its profiles. */
typedef struct strata_profile_diff strata_profile_diff;

/* Fails with STRATA_BAD_INPUT if the two count different things. It disassembles the hottest
 * functions of both. */
STRATA_API strata_profile_diff *strata_profile_diff_create(const strata_profile *before,
                                                           const strata_profile *after,
                                                           const strata_task *task,
                                                           strata_error *error);
STRATA_API void strata_profile_diff_destroy(strata_profile_diff *diff);

/* Whether the weights are nanoseconds. */
STRATA_API bool strata_profile_diff_is_time(const strata_profile_diff *diff);

/* What a function or a loop took in one of the recordings. */
typedef struct strata_cost {
    double weight, share;
    /* The function, which may be an inlined one, or that whose code a loop is in. NULL for a whole
     * recording or module. */
    const strata_hot_function *function;
    const char *file; /* or NULL */
    uint32_t line;
    /* A loop's, as in strata_hot_loop. Its kind is that of its hottest part. */
    const char *inlined_linkage_name;
    strata_loop_kind kind;
} strata_cost;

typedef enum strata_trend {
    STRATA_TREND_NOISE, /* sampling alone could have made the difference */
    STRATA_TREND_LESS,
    STRATA_TREND_MORE,
    STRATA_TREND_UNKNOWN, /* a loop whose work may be elsewhere in one build; `note` says why */
} strata_trend;

typedef struct strata_cost_change {
    const char *name;                  /* of the function; never NULL */
    const strata_cost *before, *after; /* either is NULL if that recording lacks it */
    double change;                     /* in weight: negative if it takes less */
    double noise;                      /* a change of up to this much is within noise */
    strata_trend trend;
    const char *note; /* what else it takes to read the figures, or NULL */
} strata_cost_change;

/* Of the whole recordings. */
STRATA_API const strata_cost_change *strata_profile_diff_total(const strata_profile_diff *diff);
/* These add up to the total. A function that the two builds inline differently has its inlined
 * copies too, and its callers do not. A module whose code one recording can't name is one entry. */
STRATA_API const strata_cost_change *strata_profile_diff_function(const strata_profile_diff *diff,
                                                                  uint32_t index);
/* Each is a loop of the source, in one inlined copy: its vector body, remainders and other versions
 * together, without the loops inside it. Where the builds have other copies, all are one entry. */
STRATA_API const strata_cost_change *strata_profile_diff_loop(const strata_profile_diff *diff,
                                                              uint32_t index);

/* Writes it as `strata hot BEFORE AFTER` does. Of `options`, which may be NULL, it takes the text
 * or JSON format, `color`, `limit` and `details`. */
STRATA_API bool strata_profile_diff_render(const strata_profile_diff *diff,
                                           const strata_profile_render_options *options,
                                           strata_writer *write, void *context,
                                           strata_error *error);

#endif
