/* Some of a revision's units, as a kind of input. It passes each request on to a project that has
 * just those, and then checks that no compiler got round the mirror. */
#pragma once

#include "inputs/revision/old_units.h"
#include "inputs/revision/revision.h"
#include "inputs/watch.h"

typedef enum {
    SELECT_OLD,           /* all that there were; only those that differ are in the mirror */
    SELECT_OLD_IN_MIRROR, /* the same, for when it is not known which differ */
    SELECT_DIFFERING_OLD,
    SELECT_DIFFERING_TODAY,
    SELECTION_COUNT,
} SelectionKind;

typedef struct Revision Revision;

typedef struct {
    InputKind kind; /* whose state is this selection */
    OpenInput inner;
    Revision *revision;
    SelectionKind which;
} UnitSelection;

struct Revision {
    const char *name;
    OpenInput today;
    bool has_tree;
    OldTree tree;
    UnitHistories histories;                   /* empty for a kind that finds its own units */
    UnitSelection selections[SELECTION_COUNT]; /* such a kind has only the first */
    Watch *watch;                              /* the input's */
    Watch reads;                               /* what the old units have read */
    atomic_size_t reads_checked;
};

/* The kind gets no `close`: the revision closes `inner`. */
void selection_init(UnitSelection *selection, Revision *revision, SelectionKind which,
                    OpenInput inner);

/* Whether the options' flags may lead a unit to files that its own do not. */
bool options_reach_more_files(const ViewOptions *options);
