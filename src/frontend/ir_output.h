/* How `strata ir diff` and `strata ir passes` write a diff. */
#pragma once

#include "base/buffer.h"

#include <strata/ir.h>

bool ir_diff_has_changes(const strata_ir_diff *diff);

/* A whole diff, under the names of its sides. Its text is empty if they are the same. */
void ir_output_diff(Buffer *out, const strata_ir_diff *diff, const char *before_name,
                    const char *after_name, bool color);
void ir_output_diff_json(Buffer *out, const strata_ir_diff *diff);

void ir_output_hunks(Buffer *out, const strata_ir_diff *diff, bool color);
/* One line of a diff, or a line like one. */
void ir_output_line(Buffer *out, char sign, Str text, bool color);
/* "1 added, 0 removed, 2 changed" */
void ir_output_counts(Buffer *out, strata_ir_counts counts);

/* These write members of an object: "added", "removed" and "changed"; and "hunks". */
void ir_output_json_counts(Buffer *out, strata_ir_counts counts);
void ir_output_json_hunks(Buffer *out, const strata_ir_diff *diff);
