/* An operand that names a file, or standard input if it is "-". */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool operand_is_input(const char *operand);
/* Reads all of its text into an empty buffer. More than `limit` bytes is STRATA_OVER_LIMIT. */
bool operand_read(const char *operand, size_t limit, Buffer *out, Error *error);
