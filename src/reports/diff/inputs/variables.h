/* A diff of functions does not see what variables start with. Where two inputs are or compile to
 * objects, and no function differs, their variables are compared by name. */
#pragma once

#include "inspect/input.h"
#include "reports/diff/alignment.h"

/* Warns of one that differs. An input that gives no objects is passed over, so this fails only if
 * memory runs out or the task is cancelled. */
bool warn_of_changed_variables(strata_input *const inputs[SIDE_COUNT],
                               const ViewOptions options[SIDE_COUNT], const Task *task,
                               Error *error);
