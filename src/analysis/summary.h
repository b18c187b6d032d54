/* What a function or a loop consists of, in words. */
#pragma once

#include "listing/listing.h"

/* Whether code works on vectors. Scalar code does not count, though it copies and zeroes its
 * numbers as whole vector registers. */
bool summary_uses_vectors(const Summary *summary);

/* Whether a function sets a frame pointer, so that accesses through it are to the stack. */
bool function_has_frame_pointer(const Listing *listing, const FunctionExtent *function);
/* Adds a line to a summary of some of that function's. */
void summary_add_line(Summary *summary, const Listing *listing, const Line *line,
                      bool has_frame_pointer);

/* One line: "12 instructions, 2 packed, 0 scalar, 256-bit vectors, 1 call". */
void summary_describe(const Summary *summary, Buffer *out);
