/* Compares a listing's accesses with what its source says that they are.
 *
 * Above each function, a fixture has `// NAME: ITEM; ITEM`. An item is the text of an access, or
 * several with ` or ` between them. Each item must be met, unless it starts with `maybe `, and the
 * function may have no other access but to whole variables. */
#pragma once

#include "support/test.h"

#include <strata/inspect.h>

#define VARIABLES FIXTURES "/variables"

/* All of an input. `options` may be NULL. */
strata_listing *view_all(const char *path, const strata_view_options *options);

/* Prints each difference from the fixture, and then fails if there was one. */
void assert_accesses(const strata_listing *listing, const char *fixture);
