/* One call on a project: its options, its builds, and what it learns of the project's own build. */
#pragma once

#include "inputs/project/built/finder.h"
#include "inputs/project/built/programs.h"

/* It points into itself, so it can't be copied. */
typedef struct {
    Project *project;
    ViewOptions options;
    BuildRequest builds;
    ObjectFinder objects;
    LinkedPrograms programs; /* empty unless the options ask for what was built */
} ProjectRequest;

/* What is asked for. One of the two is NULL. */
typedef struct {
    const Target *target;
    const Identity *identity;
} ProjectSubject;

/* Fails if what was built is asked for, and can't be had under these options. Deinit it either way.
 */
bool project_request_init(ProjectRequest *request, Project *project, const ViewOptions *options,
                          const Task *task, Error *error);
void project_request_deinit(ProjectRequest *request);

/* Whether each of its builds is given the project's own object, or else fails. */
static inline bool request_needs_objects(const BuildRequest *request) {
    return request->options->built && request->objects->is_allowed;
}

/* Puts a note above a listing. The plain style has no notes, so there it is a warning. */
void request_note(const BuildRequest *request, Listing *listing, const char *note);
