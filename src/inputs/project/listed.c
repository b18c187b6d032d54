#include "inputs/project/listed.h"

#include "inputs/project/built/comparison.h"
#include "inputs/project/built/program_views.h"
#include "inputs/toolchains/build/functions.h"

/* The builds of one source. A project may compile it more than once, with other flags. */
typedef struct {
    Str path;
    ARRAY(Build *) builds;
    Build *latest;        /* the one that the listing's last functions are from, or NULL */
    size_t first_section; /* of those functions */
} SourceBuilds;

/* Warns if the functions that the latest build added are unlike those of the project's object. They
 * are taken together, so that the object is read once. */
static void change_build(SourceBuilds *source, Build *next, const Listing *listing) {
    Build *build = source->latest;
    if (build == next) return;
    const char *difference =
        build ? describe_unlike_built(build, listing, source->first_section) : NULL;
    if (difference) task_warn(build->request->task, "%s", difference);
    source->latest = next;
    source->first_section = listing->sections.count;
}

static bool close_builds(SourceBuilds *source, const Listing *listing, bool succeeded,
                         Error *error) {
    if (succeeded) change_build(source, NULL, listing);
    for (size_t i = 0; i < source->builds.count; i++) {
        succeeded = build_conclude(source->builds.items[i], succeeded, error);
        build_destroy(source->builds.items[i]);
    }
    source->builds.count = 0;
    return succeeded;
}

static bool open_builds(SourceBuilds *source, const Project *project, BuildRequest *request,
                        Error *error) {
    for (size_t i = 0; i < project->units.count; i++) {
        const TranslationUnit *unit = &project->units.items[i];
        const bool *is_skipped = request->objects->is_skipped;
        if (!str_equal(unit->identity.path, source->path) || (is_skipped && is_skipped[i]))
            continue;
        if (!array_reserve(&source->builds, 1)) return FAIL_NO_MEMORY(error);
        Error problem = {0};
        Build *build = build_create(request, unit, &problem);
        /* A unit that was never built was not listed either. */
        bool is_unbuilt = request_needs_objects(request) && problem.status == STRATA_SYSTEM;
        error_move(build || is_unbuilt ? NULL : error, &problem);
        if (is_unbuilt) continue;
        if (!build) return false;
        source->builds.items[source->builds.count++] = build;
        Binary *object;
        if (!open_code(build, &object, error)) return false;
    }
    return true;
}

/* Copies of a function are told apart by their objects, or else by their lengths. */
static Build *find_build(const SourceBuilds *source, const Function *function) {
    Build *found = NULL;
    for (size_t i = 0; i < source->builds.count; i++) {
        Function own =
            function_with_symbol(source->builds.items[i], str_of(function->linkage_name));
        if (own.linkage_name && own.instructions == function->instructions &&
            str_equal(str_of(source->builds.items[i]->object_name), str_of(function->object)))
            return source->builds.items[i];
        if (own.linkage_name && !found) found = source->builds.items[i];
    }
    return found;
}

static bool add_function(const Project *project, SourceBuilds *source, const Function *function,
                         Listing *listing, Error *error) {
    Build *build = find_build(source, function);
    if (!build)
        return FAIL(error, STRATA_NOT_FOUND, "%s: has no code for %s", project->name,
                    function->name);
    change_build(source, build, listing);
    size_t first = listing->sections.count;
    if (!build_view(build)->add(build, function, listing, error)) return false;
    build_identify_sections(build, function, listing, first);
    return true;
}

bool project_view_listed(ProjectRequest *request, const Function *const *functions, size_t count,
                         Listing *listing, Error *error) {
    const Project *project = request->project;
    SourceBuilds source = {0};
    Arena arena = {0};
    bool added = true;
    for (size_t i = 0; added && i < count; i++) {
        if (request->programs.all.count && function_is_linked(functions[i])) {
            change_build(&source, NULL, listing);
            added = programs_show_listed(request, functions[i], listing, error);
            continue;
        }
        Str path = identity_parse(str_of(functions[i]->identity), &arena).unit.path;
        added =
            (!arena.failed || FAIL_NO_MEMORY(error)) && task_continue(request->builds.task, error);
        if (added && !str_equal(path, source.path)) {
            source.path = path;
            added = close_builds(&source, listing, true, error) &&
                    open_builds(&source, project, &request->builds, error);
        }
        added = added && add_function(project, &source, functions[i], listing, error);
    }
    added = close_builds(&source, listing, added, error);
    array_deinit(&source.builds);
    arena_deinit(&arena);
    return added;
}
