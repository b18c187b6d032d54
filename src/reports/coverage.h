/* Says how much of a binary's code a report could put a name to. */
#pragma once

#include "base/buffer.h"

#include <strata/inspect.h>

/* Appends "120 of 9000 bytes of code lie in no known function". */
void coverage_describe(const strata_coverage *coverage, Buffer *out);
/* Appends it as a member of a JSON object, if the input is a binary. */
void coverage_put_json(Buffer *out, const char *key, const strata_coverage *coverage);
