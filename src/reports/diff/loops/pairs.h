/* Decides which source loop of a function is which in another build of it: by its statement and by
 * the calls that it was inlined at, also after an edit has moved their lines. */
#pragma once

#include "analysis/loops/loops.h"
#include "reports/diff/loops/line_map.h"
#include "reports/diff/pairing.h"

/* Appends a pair for each source loop of the two functions, as indexes in each side's `all`. Those
 * of the later side come first, in its order. `sections` are the functions', and neither is
 * STRATA_NONE. False when memory runs out. */
bool pair_source_loops(const SourceLoops loops[SIDE_COUNT], const uint32_t sections[SIDE_COUNT],
                       TextAlignments *texts, Pairs *pairs);
