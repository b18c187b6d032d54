/* Whether a function of an assembly text never returns, as far as its own code shows. */
#pragma once

#include "inputs/assembly/index.h"

/* To start, zero it and set `assembly`. For one thread. */
typedef struct {
    const Assembly *assembly;
    Map verdicts; /* by a function's index */
    Tokens tokens;
    bool failed; /* memory ran out */
} TextNoreturnFinder;

void text_noreturn_finder_deinit(TextNoreturnFinder *finder);

/* False if the text does not define `symbol`, and wherever there is doubt. */
bool text_never_returns(TextNoreturnFinder *finder, Str symbol);
