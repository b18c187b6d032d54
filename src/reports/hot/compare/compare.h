/* The comparison of two profiles. functions.c and loops.c find its rows, and compare.c judges
 * them. */
#pragma once

#include "profile/profile.h"
#include "render/render.h"
#include "reports/diff/pairing.h"

#include <strata/profile_diff.h>

typedef struct strata_profile_diff ProfileDiff;

/* A row, whose `public` is complete once it has been judged. */
typedef struct {
    strata_cost_change public;
    strata_cost *sides[SIDE_COUNT]; /* either may be NULL */
} CostChange;

typedef ARRAY(CostChange) CostChanges;

/* Two symbols that are one function. Either may be NULL. */
typedef struct {
    const HotFunction *sides[SIDE_COUNT];
} HotFunctionPair;

struct strata_profile_diff {
    const Profile *profiles[SIDE_COUNT];
    bool is_time;
    CostChange total;
    CostChanges functions, loops;
    ARRAY(HotFunctionPair) pairs;
    Arena arena; /* `failed` is set when memory runs out */
};

/* Adds `pairs` and `functions`. */
void profile_diff_add_functions(ProfileDiff *diff);
bool profile_diff_add_loops(ProfileDiff *diff, const Task *task, Error *error);

/* What it takes to find the loop of a row in other functions. */
typedef struct {
    uint64_t function_key; /* of the function that it is written in */
    size_t row;
    bool has_no_code; /* one recording has no samples in the function that holds it */
    bool is_edited;   /* its file was written after one of the builds */
} LoopCopy;

typedef ARRAY(LoopCopy) LoopCopies;

/* lone_loops.c: settles the rows that have one side. `copies` has an item for each row. */
void profile_diff_settle_loops(ProfileDiff *diff, LoopCopies *copies);

/* A key for a function of the source, whatever its clones and copies, in any build. */
uint64_t source_function_key(const char *symbol, const char *file);

bool cost_change_passes_noise(const ProfileDiff *diff, const CostChange *row);

/* How many standard deviations a change must pass. */
#define NOISE_DEVIATIONS 3

static inline size_t opposite_side(size_t side) {
    return side == BEFORE ? AFTER : BEFORE;
}

static inline const char *side_name(size_t side) {
    return side == BEFORE ? "before" : "after";
}

/* The side that a row is shown by: the later, if it has one. */
static inline const strata_cost *cost_change_latest(const strata_cost_change *change) {
    return change->after ? change->after : change->before;
}

void profile_diff_write_text(const ProfileDiff *diff, const strata_profile_render_options *options,
                             Renderer *renderer);
void profile_diff_write_json(const ProfileDiff *diff, const strata_profile_render_options *options,
                             Renderer *renderer);
