/* Finds the units that may read a changed file, with no compiler run: it follows every #include in
 * the text, whatever conditions are around it, into every folder that could answer it. So it may
 * take a unit to differ that does not, but not the other way. For one thread.
 *
 * On its way it readies the mirror for the files that it meets. */
#pragma once

#include "inputs/revision/old_tree.h"
#include "inputs/toolchains/command/unit.h"

typedef struct {
    OldTree *tree;
    Watch *watch;
    StrMap files;    /* by real path; NULL for one that is neither there nor changed */
    Map cleared;     /* files that lead to no change, each with a hash of the search folders */
    Words shadowing; /* names of system headers that a changed file may stand in for */
    bool has_changed_header; /* some changed file is no unit's source */
    bool has_met_repository; /* some file that was met is in it */
    unsigned visit;
    Error failure;
    Arena arena;
} Reach;

void reach_init(Reach *reach, OldTree *tree, const TranslationUnit *units, size_t count,
                Watch *watch);
/* Fails if anything went wrong along the way. */
bool reach_deinit(Reach *reach, Error *error);

bool reach_unit_differs(Reach *reach, const TranslationUnit *unit);
