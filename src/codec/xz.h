#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends the content of a whole xz stream. */
bool xz_decode(Str packed, Buffer *out, Error *error);
