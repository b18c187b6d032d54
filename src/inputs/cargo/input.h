/* A Cargo project as an input. Each request has cargo bring its build up to date, and is then
 * answered by an ordinary project whose units are crates. */
#pragma once

#include "inputs/input.h"

extern const InputKind cargo_input;

/* Says that an input, which has had no request yet, lies in the mirror of a commit at `root`.
 * `changed` lists the files that differ from today's. Both must outlast the input. */
bool cargo_input_set_mirror(void *input, const char *root, const char *const *changed,
                            const Task *task, Error *error);
