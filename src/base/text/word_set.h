/* Sets of words, written as one string: "ldr* str push". */
#pragma once

#include "base/str.h"

/* Whether `word` is one of the patterns, which are separated by spaces. One that ends in `*` stands
 * for every word that starts with the rest of it. */
bool word_matches(Str word, const char *patterns);
