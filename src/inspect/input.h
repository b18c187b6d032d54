/* An open input: its kind, and the state that the kind keeps. */
#pragma once

#include "inputs/watch.h"

struct strata_input {
    const InputKind *kind;
    void *state;
    const char *path;
    strata_input_options options;
    Watch watch;
    Arena arena;
};

/* `kind` is one of the names that strata_input_kind gives. */
bool input_is(const strata_input *input, const char *kind);

/* A caller's options at this release's size. `given` may be NULL. */
ViewOptions view_options_complete(const strata_view_options *given);
/* Completes `given` into `options`, as view_options_complete does, and fails if the input can't
 * honour them. A choice of syntax that it can't honour is only warned of. */
bool input_accept_options(strata_input *input, const strata_view_options *given,
                          ViewOptions *options, const Task *task, Error *error);
/* The same for complete options, whatever their view. */
bool input_accept_build_options(strata_input *input, ViewOptions *options, const Task *task,
                                Error *error);

/* As strata_function_list_sort last left it. */
strata_function_order function_list_order(const strata_function_list *list);
/* Whether it is a binary so large that its list lacks the functions that were inlined away. */
bool input_omits_inlined(const strata_input *input);

typedef enum {
    LIST_USUAL,
    LIST_EACH_BUILD, /* a source that is built twice counts twice: code of one length may differ */
    LIST_INLINED,    /* only what input_omits_inlined says is missing; slow */
} ListScope;

/* As strata_input_list, but with no warning of what is left out. */
strata_function_list *input_list(strata_input *input, const char *pattern, ListScope scope,
                                 const ViewOptions *options, const Task *task, Error *error);
