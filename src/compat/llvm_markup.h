/* llvm-symbolizer --filter-markup: copies a log, and puts readable text in place of the
 * {{{elements}}} of LLVM's "Symbolizer Markup Format". */
#pragma once

#include "base/error.h"
#include "compat/llvm_options.h"

#include <stdio.h>
#include <strata/symbolize.h>

typedef struct {
    FILE *input, *output;
    FILE *errors; /* for the log's mistakes, none of which stops the filter */
} MarkupStreams;

bool filter_markup(const LlvmOptions *options, strata_symbolizer *symbolizer,
                   const MarkupStreams *streams, Error *error);
