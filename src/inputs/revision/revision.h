/* A project or a source file as it was at a commit, under today's flags.
 *
 * git.c asks what has changed, mirror.c makes a file system that has the old text, reach.c finds
 * the units that may read any of it, and old_units.c moves those into the mirror. The other units
 * stay as they are, and so share their compiles with today's input. */
#pragma once

#include "inputs/input.h"

/* An open input, as src/inspect keeps one. */
typedef struct {
    const InputKind *kind;
    void *state;
} OpenInput;

/* Takes `today`, which the result closes, also on failure. `name` is the commit's. The other
 * arguments are those that it was opened with. The result's `state` is NULL on failure. */
OpenInput revision_open(OpenInput today, const char *path, const char *name,
                        const strata_input_options *options, Watch *watch, const Task *task,
                        Error *error);

/* The rest take any input. */

/* NULL unless the input is of a revision. */
const char *revision_commit(OpenInput input);
/* What stands before the real path of each of its source files that is in the mirror, or NULL. */
const char *revision_mirror(OpenInput input);

/* The units that may differ between a revision and today, as an input for each side. They belong to
 * the revision. */
typedef struct {
    OpenInput old, today;
    const char *old_name;
    size_t count, total; /* of units */
} DifferingUnits;

/* False unless `old` is a revision of the project that `today` is, and with these options the
 * other units are sure to be the same. */
bool revision_find_differing(OpenInput old, const ViewOptions *old_options, OpenInput today,
                             const ViewOptions *options, DifferingUnits *units);
