#include "inputs/project/project.h"

#include "base/path.h"
#include "inputs/project/each_object.h"
#include "inputs/project/listed.h"
#include "inputs/project/search.h"
#include "inputs/toolchains/views/views.h"

#include <limits.h>
#include <unistd.h>

#define DATABASE_NAME "compile_commands.json"
#define DEFAULT_TIMEOUT_SECONDS 300

static bool claims_project(const InputProbe *probe) {
    return probe->is_folder || str_is(probe->extension, ".json");
}

static bool claims_source(const InputProbe *probe) {
    return !probe->is_folder && language_of_file(str_of(probe->path)) != LANGUAGE_NONE;
}

static void close_project(void *input) {
    Project *project = input;
    array_deinit(&project->units);
    map_deinit(&project->session.running);
    arena_deinit(&project->arena);
    free(project);
}

static bool read_database(Project *project, const char *path, Error *error) {
    if (!file_is_folder(path))
        return units_read_database(&project->units, &project->arena, path, error);
    static const char *const places[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *database = path_join(&project->arena, str_of(path), str_of(places[i]));
        if (!database) return FAIL_NO_MEMORY(error);
        if (!file_is_regular(database)) continue;
        watch_file(project->session.watch, database);
        return units_read_database(&project->units, &project->arena, database, error);
    }
    return FAIL(error, STRATA_BAD_INPUT,
                "%s: is a folder with no " DATABASE_NAME
                ", here or in build/; CMake writes one given "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                path);
}

static bool read_lone_file(Project *project, const char *path, Error *error) {
    Arena *arena = &project->arena;
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here)) return FAIL_ERRNO(error, "the current folder");
    TranslationUnit unit = {
        .folder = arena_text(arena, str_of(here)),
        .file = path_join(arena, str_of(here), str_of(path)),
        .name = path_join(arena, word_matches(str_of(path), "-* @*") ? STR(".") : STR(""),
                          str_of(path)),
        .language = language_of_file(str_of(path)),
    };
    return (!arena->failed && array_push(&project->units, unit)) || FAIL_NO_MEMORY(error);
}

/* Units whose sources have one base name are told apart by their folders. */
static void identify_units(Project *project, size_t first, size_t end) {
    TranslationUnits *units = &project->units;
    StrMap groups = {0};
    for (size_t i = 0; i < end && !project->arena.failed; i++) {
        char *path = arena_text(&project->arena, str_of(units->items[i].file));
        if (!path) break;
        path_normalize(path);
        units->items[i].identity.path = str_of(path);
        MapValue *group = str_map_insert(&groups, path_name(str_of(path)), NULL);
        if (group && !group->pointer) group->pointer = arena_new(&project->arena, PathGroup, 1);
        if (group && group->pointer) path_group_add(group->pointer, str_of(path));
        else project->arena.failed = true;
    }
    for (size_t i = first; end > 1 && i < end && !project->arena.failed; i++) {
        IdentityPath *identity = &units->items[i].identity;
        const MapValue *group = str_map_find(&groups, path_name(identity->path));
        identity->significant = path_group_significant(group->pointer, identity->path);
    }
    str_map_deinit(&groups);
}

/* Dependencies lie anywhere, so they have no say in how the project's own units are known. */
bool project_identify_units(Project *project, Error *error) {
    identify_units(project, 0, project_own_count(project));
    if (project->dependency_count)
        identify_units(project, project_own_count(project), project->units.count);
    return !project->arena.failed || FAIL_NO_MEMORY(error);
}

Project *project_create(const char *name, const strata_input_options *options, Watch *watch,
                        Error *error) {
    Project *project = malloc(sizeof *project);
    if (!project) {
        error_set_no_memory(error);
        return NULL;
    }
    *project = (Project){
        .name = name,
        .options = options,
        .session = {.watch = watch,
                    .timeout_seconds = options->timeout_seconds ? options->timeout_seconds
                                                                : DEFAULT_TIMEOUT_SECONDS,
                    .lock = PTHREAD_MUTEX_INITIALIZER},
    };
    cache_init(&project->session.cache);
    return project;
}

static void *open_with(bool (*read_units)(Project *, const char *, Error *), const char *path,
                       const strata_input_options *options, Watch *watch, Error *error) {
    Project *project = project_create(path, options, watch, error);
    if (!project || (read_units(project, path, error) && project_identify_units(project, error)))
        return project;
    close_project(project);
    return NULL;
}

static void *open_project(const char *path, const strata_input_options *options, Watch *watch,
                          const Task *task, Error *error) {
    (void)task;
    return open_with(read_database, path, options, watch, error);
}

static void *open_source(const char *path, const strata_input_options *options, Watch *watch,
                         const Task *task, Error *error) {
    (void)task;
    return open_with(read_lone_file, path, options, watch, error);
}

/* Guesses the compiler from its name, to say which views there are without running anything. When
 * in doubt it takes clang, which has every view: a build checks again once it knows. */
static CompilerKind guess_compiler(const Project *project, const ViewOptions *options) {
    const TranslationUnit *unit = &project->units.items[0];
    if (unit->language == LANGUAGE_RUST) return COMPILER_RUSTC;
    if (unit->language == LANGUAGE_CSHARP) return COMPILER_MCS;
    if (options->cpu) return COMPILER_CLANG;
    Arena arena = {0};
    const char *name = options->compiler ? options->compiler
                       : unit->command   ? unit->command[0]
                                         : compiler_default(unit->language, &arena);
    Str program = path_name(str_of(name));
    bool is_gcc = (str_contains(program, "gcc") || str_contains(program, "g++")) &&
                  !str_contains(program, "clang");
    arena_deinit(&arena);
    return is_gcc ? COMPILER_GCC : COMPILER_CLANG;
}

static const char *lacks_view(void *input, const ViewOptions *options) {
    const CpuPreset *preset = options->cpu ? cpu_preset_find(options->cpu) : NULL;
    CpuFamily family = preset && preset->architecture ? preset->architecture->family : FAMILY_OTHER;
    return toolchain_lacks_view(toolchain_of(guess_compiler(input, options)), family,
                                options->view);
}

static const char *lacks_option(void *input, strata_option option) {
    const Project *project = input;
    bool is_mono = project->units.items[0].language == LANGUAGE_CSHARP;
    return is_mono && option == STRATA_OPTION_CPU
               ? "Mono compiles ahead of time only for this machine"
               : NULL;
}

static void request_init(BuildRequest *request, Project *project, const ViewOptions *options,
                         const Task *task) {
    *request = (BuildRequest){.session = &project->session, .options = options, .task = task};
    fingerprints_init(&request->fingerprints, project->session.watch);
}

typedef struct {
    const FunctionSink *sink;
    pthread_mutex_t lock;
    Map notes; /* a hash of each build note that has been warned of */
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
    identified.identity = buffer_text(&lister->identity);
    lister->sink->add(lister->sink->context,
                      function && !lister->identity.failed ? &identified : NULL);
}

static bool list_unit(void *context, size_t unit, Build **slot, Error *error) {
    (void)unit;
    ProjectLister *lister = context;
    Build *build = *slot;
    const View *view = build_view(build);
    UnitLister unit_lister = {build, .sink = lister->sink};
    FunctionSink sink = {add_identified, &unit_lister};
    bool listed = view->list(build, &sink, error) &&
                  (view->precedes_inlining || list_inlined_away(build, &sink, error));
    buffer_deinit(&unit_lister.identity);
    if (!listed) return false;
    for (const char *const *note = words_of(&build->notes); *note; note++) {
        bool is_new = true;
        pthread_mutex_lock(&lister->lock);
        map_insert(&lister->notes, hash_str(str_of(*note)), &is_new);
        pthread_mutex_unlock(&lister->lock);
        if (is_new) task_warn(build->request->task, "%s", *note);
    }
    return true;
}

static bool list(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    Project *project = input;
    ViewOptions for_assembly = *options;
    for_assembly.view = STRATA_VIEW_ASM;
    BuildRequest request;
    request_init(&request, project, &for_assembly, task);
    ProjectLister lister = {.sink = sink, .lock = PTHREAD_MUTEX_INITIALIZER};
    UnitPool pool;
    unit_pool_init(&pool, project, &request, list_unit, &lister);
    pool.failures = sink;
    bool listed = unit_pool_run(&pool, NULL, project_own_count(project), error) &&
                  (!unit_pool_all_failed(&pool) ||
                   FAIL(error, STRATA_TOOL_FAILED, "%s: none of its %zu units compiled",
                        project->name, pool.failed));
    unit_pool_deinit(&pool);
    map_deinit(&lister.notes);
    fingerprints_deinit(&request.fingerprints);
    return listed;
}

static bool show(const Project *project, BuildRequest *request, const Target *target,
                 Listing *listing, Error *error) {

    if (target->kind == TARGET_ADDRESS)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: source code has no addresses; give the binary instead", project->name);
    if (target->kind == TARGET_ALL && project_own_count(project) > 1)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: name a function or FILE:LINE; `strata list` lists them", project->name);
    if (target->kind == TARGET_ALL) return show_only_unit(project, request, listing, error);
    ProjectSearch search;
    search_init(&search, project, request, target);
    bool shown =
        (target->kind == TARGET_LINE ? search_for_line : search_for_name)(&search, error) &&
        search_show(&search, listing, error);
    search_deinit(&search);
    return shown;
}

static bool view(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    BuildRequest request;
    request_init(&request, input, options, task);
    bool shown = show(input, &request, target, listing, error);
    fingerprints_deinit(&request.fingerprints);
    return shown;
}

static bool view_identity(void *input, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    BuildRequest request;
    request_init(&request, input, options, task);
    ProjectSearch search;
    search_init(&search, input, &request, &(Target){.kind = TARGET_NAME});
    bool shown =
        search_for_identity(&search, identity, error) && search_show(&search, listing, error);
    search_deinit(&search);
    fingerprints_deinit(&request.fingerprints);
    return shown;
}

static bool view_listed(void *input, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    BuildRequest request;
    request_init(&request, input, options, task);
    bool shown = project_view_listed(input, &request, functions, count, listing, error);
    fingerprints_deinit(&request.fingerprints);
    return shown;
}

static bool seek_type(void *input, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error) {
    BuildRequest request;
    request_init(&request, input, options, task);
    bool searched = search_for_type(input, &request, seeker, error);
    fingerprints_deinit(&request.fingerprints);
    return searched;
}

static bool visit_objects(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    BuildRequest request;
    request_init(&request, input, options, task);
    bool visited = project_visit_objects(input, &request, visitor, error);
    fingerprints_deinit(&request.fingerprints);
    return visited;
}

const InputKind project_input = {
    "project",
    claims_project,
    open_project,
    close_project,
    lacks_view,
    lacks_option,
    list,
    view,
    .view_identity = view_identity,
    .view_listed = view_listed,
    .seek_type = seek_type,
    .visit_objects = visit_objects,
};

const InputKind source_input = {
    "source",
    claims_source,
    open_source,
    close_project,
    lacks_view,
    lacks_option,
    list,
    view,
    .view_identity = view_identity,
    .seek_type = seek_type,
    .visit_objects = visit_objects,
};
