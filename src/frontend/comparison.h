/* Compares a function, or all the functions, of two inputs under two sets of options. */
#pragma once

#include "base/task.h"

#include <strata/compare.h>

/* In columns, for a diff that is side by side. */
#define DIFF_MAX_WIDTH 10000

typedef struct {
    strata_input *input;
    strata_view_options options;
    strata_listing *listing;
} ComparedSide;

/* Set each side's `input` and `options`, and the members after them. Zero the rest. */
typedef struct {
    ComparedSide before, after;
    const char *target;   /* NULL for every function */
    const char *identity; /* or NULL; tells the target from its namesakes */
    bool ignore_registers;

    bool is_same;
    /* One of these is the result. A list does not depend on the inputs. */
    strata_diff *diff;
    strata_change_list *changes;
} CodeComparison;

/* Deinit it either way, before the inputs. */
bool code_comparison_run(CodeComparison *comparison, const Task *task, Error *error);
void code_comparison_deinit(CodeComparison *comparison);

bool code_comparison_render(const CodeComparison *comparison,
                            const strata_diff_render_options *options, strata_writer *write,
                            void *context, Error *error);
