/* Lists every function of a project. */
#pragma once

#include "inputs/project/request.h"

bool project_list(ProjectRequest *request, const FunctionSink *sink, Error *error);
