/* Looks addresses and stack traces up in an open input, so that a binary is not read a second time
 * and the answers are of the very build that is listed. Frames' names are not demangled. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <strata/inspect.h>
#include <strata/trace.h>

/* As strata_symbolize, for an address of the input. 0 if that is no binary. */
size_t input_symbolize(strata_input *input, uint64_t address, strata_frame *frames,
                       size_t capacity);

/* Creates a tracer that uses the input's own binary. `others` opens the log's other modules, which
 * the input should neither keep nor watch. Both must outlast the tracer. */
strata_tracer *input_create_tracer(strata_input *input, strata_symbolizer *others, Error *error);

/* Appends the identity of the function that holds a frame's address, if it has one. The frame may
 * be from the input or from `others`. */
void input_append_frame_identity(strata_input *input, strata_symbolizer *others,
                                 const strata_frame *frame, Buffer *out);
