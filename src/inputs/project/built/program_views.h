/* Lists and shows the functions of a project's linked programs. A function may be in several, and
 * is then taken from the first. */
#pragma once

#include "inputs/project/request.h"

/* Fails if any is stale. */
bool programs_list(ProjectRequest *request, const FunctionSink *sink, Error *error);

/* Fails with STRATA_NOT_FOUND if no program has it, or if it seems to be of a unit whose object
 * does. */
bool programs_show(ProjectRequest *request, ProjectSubject subject, Listing *listing, Error *error);

/* Whether programs_list gave a function. Those of objects have no address. */
static inline bool function_is_linked(const Function *function) {
    return function->address != 0;
}

bool programs_show_listed(ProjectRequest *request, const Function *function, Listing *listing,
                          Error *error);
