#include "inputs/project/request.h"

static bool check_built_options(ProjectRequest *request, Error *error) {
    const Project *project = request->project;
    ViewOptions *options = &request->options;
    /* Code that is built can still be timed on another CPU. */
    if (options->mca) options->cpu = NULL;
    const char *option = options_change_code(options);
    if (option)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: --built can't go with %s: that code is compiled already", project->name,
                    option);
    return project->units.items[0].command ||
           FAIL(error, STRATA_UNSUPPORTED,
                "%s: a lone source has no build to show; give its project, or its object",
                project->name);
}

bool project_request_init(ProjectRequest *request, Project *project, const ViewOptions *options,
                          const Task *task, Error *error) {
    *request = (ProjectRequest){project, *options,
                                .builds = {&project->session, &request->options, .task = task}};
    fingerprints_init(&request->builds.fingerprints, project->session.watch);
    bool is_valid = !options->built || check_built_options(request, error);
    ObjectFinder *objects = &request->objects;
    object_finder_init(objects, project, &request->builds);
    if (!is_valid || !request_needs_objects(&request->builds)) return is_valid;
    bool found = linked_programs_find(&request->programs, &objects->checker, error);
    objects->is_skipped = request->programs.is_linked;
    return found;
}

void project_request_deinit(ProjectRequest *request) {
    linked_programs_deinit(&request->programs);
    object_finder_deinit(&request->objects);
    fingerprints_deinit(&request->builds.fingerprints);
}

void request_note(const BuildRequest *request, Listing *listing, const char *note) {
    if (request->options->plain) task_warn(request->task, "%s", note);
    else listing_add_note(listing, STRATA_NONE, "%s", note);
}
