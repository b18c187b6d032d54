/* Puts a project's own objects into the builds of one request, where they may stand in for a
 * compile. */
#pragma once

#include "inputs/project/built/freshness.h"
#include "inputs/toolchains/build/build.h"

/* Which fresh objects are used though the user has not asked for them. */
typedef enum {
    OBJECTS_UNUSED,
    OBJECTS_WITH_DEBUG_INFO, /* they give the answer that a compile would */
    OBJECTS_ALL,             /* without it, they tell only which functions have code */
} ObjectUse;

typedef struct ObjectFinder {
    FreshnessChecker checker;
    bool are_comparable; /* the options leave the project's commands as they are */
    bool is_allowed;     /* and they let objects stand in for compiles */
    /* These may be set while no build is being made. */
    ObjectUse use;
    bool prefers_cached;    /* a compile that is in the cache comes before an object */
    const bool *is_skipped; /* NULL, or for each unit whether pools are to pass over it */
    atomic_size_t searched_by_symbols; /* how many objects were used that lack debug information */
} ObjectFinder;

/* Joins it to a request, which has its options. It starts with the use that suits their view. */
void object_finder_init(ObjectFinder *finder, Project *project, BuildRequest *request);
void object_finder_deinit(ObjectFinder *finder);
