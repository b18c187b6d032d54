/* Two builds that a user asks to compare may come from files of different names, such as old.c and
 * new.c. An identity alone does not lead from a static function of one to that of the other. */
#pragma once

#include "inspect/input.h"

/* Appends the identity of the input's only function with the same symbol, provided that the wanted
 * one has no namesakes either, and that the input has nothing from its file. Else it appends
 * nothing. It lists the input, so it is no use on a project. */
bool input_find_in_renamed_file(strata_input *input, const char *identity,
                                const strata_view_options *options, Buffer *out, const Task *task,
                                Error *error);
