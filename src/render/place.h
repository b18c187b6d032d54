/* A place in the source, as a cell of a table. */
#pragma once

#include "base/buffer.h"

/* Appends FILE:LINE for a terminal, or nothing if `file` is NULL. The path is from `folder`, and
 * loses its first folders if it is wider than `width`. A `line` of 0 is left out. */
void place_append(Buffer *out, const char *file, uint32_t line, const char *folder, size_t width);
