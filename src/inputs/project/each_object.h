/* Compiles every unit of a project, for whoever wants all its machine code. */
#pragma once

#include "inputs/project/unit_pool.h"

/* A unit that fails to compile is warned of, and left out. */
bool project_visit_objects(const Project *project, BuildRequest *request, ObjectVisitor *visitor,
                           Error *error);
