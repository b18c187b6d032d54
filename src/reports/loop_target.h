/* Finds the code of the loop that a user names as FILE:LINE. */
#pragma once

#include "inspect/input.h"

/* As strata_input_view for that target: a listing of every function that has a copy of the loop.
 * It also finds a loop whose own line has no code, as `for (;;)` has none. Ask source_loops_find
 * for the copies, of which there may be none. */
Listing *input_view_loop(strata_input *input, Str file, uint32_t line, const ViewOptions *options,
                         const Task *task, Error *error);
