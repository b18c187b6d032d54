/* Whole files that xz, zstd or gzip compressed, as Linux's modules are installed. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Whether `content` starts as such a file does. */
bool is_packed_file(Str content);
/* Appends what the file holds, within the limits of codec/limit.h. */
bool unpack_file(Str packed, Buffer *out, Error *error);
