/* Shows a function of a project: from its linked programs, from its objects, or by a compile. */
#pragma once

#include "inputs/project/request.h"

bool project_view(ProjectRequest *request, ProjectSubject subject, Listing *listing, Error *error);
