/* The parts of a C++ or Rust function's readable name. */
#pragma once

#include "base/str.h"

static inline bool is_in_identifier(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Takes the last of the parts that "::" separates, with its arguments and parameters. */
Str name_take_last_part(Str *name);
/* The identifier that a part starts with, after any `~`: "vector" for "vector<int>". */
Str name_identifier(Str part);
