/* One line, tokenized, for tests to look at. */
#pragma once

#include "isa/syntax/syntax.h"
#include "support/test.h"

/* Each token that is not blank, as `kind:text`, with spaces between. A SIMD instruction's kind is
 * its class, and a misc token is its text alone. */
const char *sample_tokens(Syntax syntax, const char *line);

/* What the line's instruction does, as words: its flow or SIMD class (else "plain"), then any of
 * its vector bits, traits and ">target". */
const char *sample_facts(Syntax syntax, const char *line);

Syntax recognized(Str text);
