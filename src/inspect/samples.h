/* Puts a profile's samples on a view of any input. */
#pragma once

#include "inspect/input.h"

#include <strata/profile.h>

/* Makes the machine view of the same functions, if the input compiles them. It is called once at
 * most, and the result is destroyed for it. */
typedef struct {
    Listing *(*view)(void *context, Error *error);
    void *context;
} MachineViewer;

/* In a binary that ran, samples go by address. Anything else was compiled anew, so they go by
 * function and source line, and reach instructions only if those are the ones that ran. */
bool view_add_samples(Listing *listing, const strata_input *input, const strata_profile *profile,
                      const MachineViewer *machine, const Task *task, Error *error);
