/* The units that a project had at a commit. Only today's commands are known, so a source that was
 * renamed keeps the command that it has now, and one that was deleted borrows a neighbour's. */
#pragma once

#include "inputs/project/project.h"
#include "inputs/revision/old_tree.h"

/* A unit then and now. One of the two may be missing, and is then zeroed. */
typedef struct {
    TranslationUnit today, old; /* `old` is in the mirror */
    bool differs;
    /* Nothing shows that it was built at the commit, so it is no failure if it does not compile. */
    bool is_doubtful;
} UnitHistory;

typedef ARRAY(UnitHistory) UnitHistories;

/* Appends one for each of today's units, and for each deleted source. Their text is the project's
 * or the tree's. */
bool old_units_find(OldTree *tree, const Project *today, UnitHistories *histories, const Task *task,
                    Error *error);
