#include "inputs/project/view.h"

#include "inputs/project/built/program_views.h"
#include "inputs/project/enclosing.h"
#include "inputs/project/search/search.h"

/* Deinit the search either way. */
static bool run_search(ProjectSearch *search, ProjectRequest *request, ProjectSubject subject,
                       bool is_first, Error *error) {
    search_init(search, request->project, &request->builds,
                subject.target ? subject.target : &(Target){.kind = TARGET_NAME});
    search->may_choose_objects = is_first;
    if (!subject.target) return search_for_identity(search, subject.identity, error);
    return (subject.target->kind == TARGET_LINE ? search_for_line : search_for_name)(search, error);
}

/* The plain style keeps several functions in the order of the compiler's text, which an object does
 * not have. */
static bool needs_order_of_text(const ViewOptions *options, size_t function_count) {
    return options->plain && !options->built && function_count > 1;
}

/* Objects have said which units have the function. Those alone are compiled, and searched again,
 * since a compile may give its clones other names. */
static bool search_again(ProjectSearch *search, ProjectRequest *request, ProjectSubject subject,
                         Error *error) {
    size_t count = request->project->units.count;
    bool *is_skipped = malloc(count * sizeof *is_skipped);
    if (!is_skipped) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) is_skipped[i] = true;
    for (size_t i = 0; i < search->hits.count; i++) is_skipped[search->hits.items[i].unit] = false;
    search_deinit(search);
    request->builds.units_done = request->builds.units_wanted = 0;
    request->objects.is_skipped = is_skipped;
    Error problem = {0};
    bool found = run_search(search, request, subject, false, &problem);
    if (problem.status == STRATA_NOT_FOUND && view_lists_as_object(request->options.view))
        task_warn(request->builds.task,
                  "the project's own object has that function, but our compile of its source does "
                  "not; add --built to see it");
    error_move(found ? NULL : error, &problem);
    request->objects.is_skipped = NULL;
    free(is_skipped);
    return found;
}

/* Says what was not searched in full, when nothing was found. */
static void explain_miss(ProjectSearch *search, const ProjectRequest *request, Error *problem) {
    size_t count = request->objects.searched_by_symbols;
    if (request_needs_objects(&request->builds) &&
        search->pool.failure.status == STRATA_BAD_INPUT) {
        strata_error_clear(problem);
        unit_pool_blame_failure(&search->pool, problem);
    } else if (count) {
        task_warn(request->builds.task,
                  "%zu object%s no debug information, so a function that a macro named and that "
                  "was inlined there would be missed; --no-built compiles instead",
                  count, count == 1 ? " has" : "s have");
    }
}

static bool search_and_show(ProjectRequest *request, ProjectSubject subject, Listing *listing,
                            Error *error) {
    ObjectFinder *objects = &request->objects;
    ObjectUse use_to_show = objects->use;
    ProjectSearch search;
    Error problem = {0};
    bool shown = run_search(&search, request, subject, true, &problem);
    if (problem.status == STRATA_NOT_FOUND) explain_miss(&search, request, &problem);
    objects->use =
        needs_order_of_text(&request->options, search.hits.count) ? OBJECTS_UNUSED : use_to_show;
    if (shown && !request->options.built && search.objects_used > objects->use)
        shown = search_again(&search, request, subject, &problem);
    shown = shown && search_show(&search, listing, &problem);
    search_deinit(&search);
    error_move(shown ? NULL : error, &problem);
    return shown;
}

/* Of two misses, the one that has near names to suggest is reported. */
static bool show_linked_or_not(ProjectRequest *request, ProjectSubject subject, Listing *listing,
                               Error *error) {
    Error first = {0}, second = {0};
    if (programs_show(request, subject, listing, &first)) return true;
    bool shown =
        first.status == STRATA_NOT_FOUND && search_and_show(request, subject, listing, &second);
    bool is_second = second.status && (second.status != STRATA_NOT_FOUND || !first.detail);
    error_move(shown || is_second ? NULL : error, &first);
    error_move(is_second ? error : NULL, &second);
    return shown;
}

static bool show(ProjectRequest *request, ProjectSubject subject, Listing *listing, Error *error) {
    const Project *project = request->project;
    TargetKind kind = subject.target ? subject.target->kind : TARGET_NAME;
    if (kind == TARGET_ADDRESS)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: source code has no addresses; give the binary instead", project->name);
    if (kind == TARGET_ALL && project_own_count(project) > 1)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: name a function or FILE:LINE; `strata list` lists them", project->name);
    if (kind == TARGET_ALL && request->programs.all.count)
        return programs_show(request, subject, listing, error);
    if (request->programs.all.count) return show_linked_or_not(request, subject, listing, error);
    if (kind != TARGET_ALL) return search_and_show(request, subject, listing, error);
    if (needs_order_of_text(&request->options, SIZE_MAX)) request->objects.use = OBJECTS_UNUSED;
    return show_only_unit(project, &request->builds, listing, error);
}

/* A source often fails to compile without its project's flags, so a failure gets the advice too. */
bool project_view(ProjectRequest *request, ProjectSubject subject, Listing *listing, Error *error) {
    Arena arena = {0};
    const char *advice = suggest_enclosing_project(request->project, subject.target, &arena);
    bool shown = arena.failed ? FAIL_NO_MEMORY(error) : show(request, subject, listing, error);
    if (advice && shown) request_note(&request->builds, listing, advice);
    else if (advice) task_warn(request->builds.task, "%s", advice);
    arena_deinit(&arena);
    return shown;
}
