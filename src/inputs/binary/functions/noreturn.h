/* Whether a function of a binary never returns, as far as its own code shows. */
#pragma once

#include "inputs/binary/functions/functions.h"
#include "inputs/binary/image.h"

/* To start, zero it and set `image` and `functions`. For one thread. */
typedef struct {
    const Image *image;
    const FunctionTable *functions;
    Map verdicts; /* by address */
    bool failed;  /* memory ran out */
} NoreturnFinder;

void noreturn_finder_deinit(NoreturnFinder *finder);

/* False if no function starts at `address`, and wherever there is doubt. */
bool code_never_returns(NoreturnFinder *finder, uint64_t address);
