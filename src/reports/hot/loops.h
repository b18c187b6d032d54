/* A profile's hottest loops. */
#pragma once

#include "inspect/input.h"

#include <strata/profile.h>

/* A source line that the compiler may know a loop by. The lower its rank, the likelier. */
typedef struct {
    uint64_t key;
    enum {
        LOOP_LINE_REPEATS_IT,
        LOOP_LINE_BRANCHES_IN_IT,
        LOOP_LINE_IS_IN_IT,
        LOOP_LINE_NONE
    } rank;
} LoopLine;

typedef struct {
    strata_hot_loop public;
    bool is_innermost;
    const char *inlined_identity; /* of `public.inlined`, or NULL */
    const LoopLine *source_lines;
    size_t source_line_count;
} HotLoop;

struct strata_hot_loops {
    ARRAY(HotLoop) all;
    Arena arena;
};

/* remarks.c: gives each loop what the vectoriser said of it, if `options` has a project. */
bool hot_loops_add_remarks(strata_hot_loops *loops, const strata_hot_loop_options *options,
                           const Task *task, Error *error);
