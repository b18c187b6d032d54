/* Inputs as they were at a commit: what a comparison needs to know of them. */
#pragma once

#include "inputs/revision/revision.h"
#include "inspect/input.h"

static inline OpenInput input_opened(const strata_input *input) {
    return (OpenInput){input->kind, input->state};
}

/* Makes an input of units that another input owns. `name` is for messages. */
void input_part_init(strata_input *part, OpenInput units, const char *name);
void input_part_deinit(strata_input *part);
