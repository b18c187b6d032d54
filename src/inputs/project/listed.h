/* Adds many listed functions of a project to a listing, opening each unit once for all that are in
 * it. */
#pragma once

#include "inputs/project/request.h"

/* As InputKind.view_listed, for the asm and machine views. It is quickest when the functions of a
 * unit are together. */
bool project_view_listed(ProjectRequest *request, const Function *const *functions, size_t count,
                         Listing *listing, Error *error);
