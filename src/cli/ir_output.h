/* How `strata ir diff` and `strata ir passes` write a diff. */
#pragma once

#include "base/buffer.h"

#include <strata/ir.h>

void ir_output_hunks(Buffer *out, const strata_ir_diff *diff, bool color);
/* One line of a diff, or a line like one. */
void ir_output_line(Buffer *out, char sign, Str text, bool color);

/* `"added":1,"removed":0,"changed":2`, for inside an object. */
void ir_output_json_counts(Buffer *out, strata_ir_counts counts);
/* `"hunks":[…]`, likewise. */
void ir_output_json_hunks(Buffer *out, const strata_ir_diff *diff);
