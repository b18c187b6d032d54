/* The brackets of a readable name. Round, square and curly ones always pair. `<` and `>` may also
 * be the name of an operator, or compare and shift in a template argument, so this is the one place
 * that decides which they are. */
#pragma once

#include "base/str.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

static inline bool is_in_identifier(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

/* The identifier that `text` starts with, which may be empty. */
Str leading_identifier(Str text);

/* The size of the operator's name that `text` starts with, such as `operator<<` or
 * `operator new[]`. 0 for anything else, a conversion included. */
size_t operator_name_size(Str text);

/* The size of the `::h0123456789abcdef` that `text` starts with, or 0. It ends a legacy Rust name
 * that c++filt demangled. */
size_t rust_hash_size(Str text);

/* The size of the group that `text` opens with one of `([{<`, its closing bracket included. One
 * that is never closed takes all the text. 0 if the `<` turns out to be a comparison. */
size_t bracket_group_size(Str text);

/* Whether the `<` at `at` could open template arguments, going by the characters beside it. */
bool may_open_arguments(Str text, size_t at);

/* The size of the token at `at`: an operator's name, an identifier, a group in brackets or one
 * character. It is never 0 inside the text. */
size_t name_token_size(Str text, size_t at);
