/* The shorthand in which tables list their words.
 *
 *     list     = pattern { " " pattern }
 *     pattern  = { character | "{" choice { "," choice } "}" | "{" number ".." number "}" }
 *
 * "{,v}addp{s,d} k{0..1}" lists addps, addpd, vaddps, vaddpd, k0 and k1. Braces do not nest. */
#pragma once

#include "base/str.h"

enum { LONGEST_WORD = 48 };

/* `word` lasts only for the call. */
typedef void WordVisitor(void *context, Str word);

void pattern_expand(const char *list, WordVisitor *visit, void *context);
bool pattern_matches(const char *list, Str word);
