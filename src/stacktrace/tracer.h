/* What the rest of the library can do with a tracer, beyond <strata/trace.h>. */
#pragma once

#include "symbolize/module.h"

#include <strata/trace.h>

/* As one of the options' `binaries`, for a file that another symbolizer has open. That one answers
 * for it, by its own options, and must outlast the tracer. Call this before reading a line. */
bool tracer_add_binary(strata_tracer *tracer, Module *module, Error *error);
