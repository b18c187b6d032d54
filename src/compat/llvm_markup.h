/* llvm-symbolizer --filter-markup: copies standard input, and puts readable text in place of the
 * {{{elements}}} of LLVM's "Symbolizer Markup Format". */
#pragma once

#include "compat/llvm_options.h"

#include <strata/symbolize.h>

void filter_markup(const LlvmOptions *options, strata_symbolizer *symbolizer);
