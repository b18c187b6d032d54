#include "inputs/project/list.h"

#include "inputs/project/built/program_views.h"
#include "inputs/project/enclosing.h"
#include "inputs/project/unit_pool.h"
#include "inputs/toolchains/build/functions.h"

typedef struct {
    const FunctionSink *sink;
    pthread_mutex_t lock;
    Map notes; /* a hash of each build note that has been warned of */
    /* Of the project's objects that were read: how many, and the name of the first unit's. */
    size_t object_count, first_unit;
    Buffer first_name;
} ProjectLister;

/* Passes on the functions of one unit, each with its identity. */
typedef struct {
    const Build *build;
    const FunctionSink *sink;
    Buffer identity;
} UnitLister;

static void add_identified(void *context, const Function *function) {
    UnitLister *lister = context;
    Function identified = function ? *function : (Function){0};
    lister->identity.size = 0;
    if (function) build_append_identity(lister->build, function, &lister->identity);
    identified.object = lister->build->object_name;
    identified.identity = buffer_text(&lister->identity);
    lister->sink->add(lister->sink->context,
                      function && !lister->identity.failed ? &identified : NULL);
}

static void count_object(ProjectLister *lister, size_t unit, const Binary *object) {
    pthread_mutex_lock(&lister->lock);
    if (lister->object_count++ == 0 || unit < lister->first_unit) {
        lister->first_unit = unit;
        lister->first_name.size = 0;
        buffer_puts(&lister->first_name, binary_name(object));
    }
    pthread_mutex_unlock(&lister->lock);
}

static bool list_unit(void *context, size_t unit, Build **slot, Error *error) {
    ProjectLister *lister = context;
    Build *build = *slot;
    const View *view = build_view(build);
    UnitLister unit_lister = {build, .sink = lister->sink};
    FunctionSink sink = {add_identified, &unit_lister};
    bool listed = view->list(build, &sink, error) &&
                  (view->precedes_inlining || list_inlined_away(build, &sink, error));
    buffer_deinit(&unit_lister.identity);
    if (!listed) return false;
    if (build->options->built && build->built) count_object(lister, unit, build->built);
    for (const char *const *note = words_of(&build->notes); *note; note++) {
        bool is_new = true;
        pthread_mutex_lock(&lister->lock);
        map_insert(&lister->notes, hash_str(str_of(*note)), &is_new);
        pthread_mutex_unlock(&lister->lock);
        if (is_new) task_warn(build->request->task, "%s", *note);
    }
    return true;
}

/* A list has no notes, and nor has a check or a comparison of all functions, which starts from one.
 */
static bool name_what_was_read(const ProjectRequest *request, ProjectLister *lister, Error *error) {
    const LinkedPrograms *programs = &request->programs;
    size_t count = programs->all.count + lister->object_count;
    const char *first =
        programs->all.count ? programs->all.items[0].name : buffer_text(&lister->first_name);
    if (lister->first_name.failed) return FAIL_NO_MEMORY(error);
    if (count == 1) task_warn(request->builds.task, "note: read from %s", first);
    if (count > 1)
        task_warn(request->builds.task, "note: read from %s and %zu more", first, count - 1);
    return true;
}

static bool list_units(ProjectRequest *request, const FunctionSink *sink, Error *error) {
    const Project *project = request->project;
    ProjectLister lister = {.sink = sink, .lock = PTHREAD_MUTEX_INITIALIZER};
    UnitPool pool;
    unit_pool_init(&pool, project, &request->builds, list_unit, &lister);
    pool.needs_all = true;
    pool.failures = sink;
    bool listed = unit_pool_run(&pool, NULL, project_own_count(project), error);
    if (listed && unit_pool_all_failed(&pool) && !request->programs.all.count)
        listed = request_needs_objects(&request->builds)
                     ? unit_pool_blame_failure(&pool, error)
                     : FAIL(error, STRATA_TOOL_FAILED, "%s: none of its %zu units compiled",
                            project->name, pool.failed);
    listed = listed && name_what_was_read(request, &lister, error);
    unit_pool_deinit(&pool);
    buffer_deinit(&lister.first_name);
    map_deinit(&lister.notes);
    return listed;
}

static bool warn_of_project(const ProjectRequest *request, Error *error) {
    Arena arena = {0};
    const char *advice = suggest_enclosing_project(request->project, NULL, &arena);
    if (advice) task_warn(request->builds.task, "%s", advice);
    bool whole = !arena.failed;
    arena_deinit(&arena);
    return whole || FAIL_NO_MEMORY(error);
}

bool project_list(ProjectRequest *request, const FunctionSink *sink, Error *error) {
    request->objects.use = OBJECTS_WITH_DEBUG_INFO;
    request->objects.prefers_cached = false;
    return warn_of_project(request, error) && programs_list(request, sink, error) &&
           list_units(request, sink, error);
}
