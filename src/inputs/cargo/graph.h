/* The crates of a build, and the projects that are made of them. */
#pragma once

#include "inputs/cargo/build.h"
#include "inputs/project/project.h"
#include "inputs/toolchains/crate.h"

typedef struct CrateNode CrateNode;

/* A zeroed one is empty. */
typedef struct {
    const CargoBuild *build;
    CrateNode *nodes; /* one for each of the build's artifacts */
    size_t count;
    bool has_lto;
    Arena arena;
} CrateGraph;

/* Fails if the build has no crate of the project's own. Deinit either way. */
bool crate_graph_init(CrateGraph *graph, const CargoBuild *build, Error *error);
void crate_graph_deinit(CrateGraph *graph);
/* In the mirror of a commit, warns of each dependency whose source has changed since. Its functions
 * are not listed, so a comparison would pass over them. */
void crate_graph_warn_of_unlisted_changes(const CrateGraph *graph, const Task *task);

typedef enum {
    CRATES_AS_SHIPPED,
    /* For what has no code as shipped, and for the views from before optimisation. */
    CRATES_WITH_ALL_FUNCTIONS,
    /* The same, but only the libraries that nothing in the build uses. */
    CRATES_UNUSED_LIBRARIES,
    CRATE_SET_COUNT,
} CrateSet;

/* Makes a project, which needs the graph for as long as it lasts. It may have no units. */
Project *crate_graph_create_project(const CrateGraph *graph, CrateSet set, Error *error);
