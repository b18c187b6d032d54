#include "inputs/project/project.h"

#include "base/path.h"
#include "inputs/project/search.h"
#include "inputs/toolchains/views/views.h"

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
    map_deinit(&project->running);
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
        watch_file(project->watch, database);
        return units_read_database(&project->units, &project->arena, database, error);
    }
    return FAIL(error, STRATA_BAD_INPUT,
                "%s: is a folder with no " DATABASE_NAME
                ", here or in build/; CMake writes one given "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                path);
}

static bool read_lone_file(Project *project, const char *path, Error *error) {
    return units_add_lone_file(&project->units, &project->arena, path, error);
}

static void *open_with(bool (*read_units)(Project *, const char *, Error *), const char *path,
                       const strata_input_options *options, Watch *watch, Error *error) {
    Project *project = malloc(sizeof *project);
    if (!project) {
        error_set_no_memory(error);
        return NULL;
    }
    *project = (Project){
        .name = path,
        .watch = watch,
        .timeout_seconds =
            options->timeout_seconds ? options->timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    cache_init(&project->cache);
    if (read_units(project, path, error)) return project;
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

/* Goes by the compiler's name, so that nothing is run; when in doubt, the one that has every view.
 * A build checks again once it knows. */
static CompilerKind guess_compiler(const Project *project, const ViewOptions *options) {
    const Unit *unit = &project->units.items[0];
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
    Family family = preset && preset->architecture ? preset->architecture->family : FAMILY_OTHER;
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

static void request_init(Request *request, Project *project, const ViewOptions *options,
                         const Task *task) {
    *request = (Request){.project = project, .options = options, .task = task};
    fingerprints_init(&request->fingerprints, project->watch);
}

typedef struct {
    const FunctionSink *sink;
    pthread_mutex_t lock;
    Map notes; /* a hash of each that has been given */
} Listener;

static bool list_unit(void *context, size_t unit, Build **slot, Error *error) {
    (void)unit;
    Listener *listener = context;
    Build *build = *slot;
    const View *view = build_view(build);
    if (!view->list(build, listener->sink, error) ||
        (!view->precedes_inlining && !list_inlined_away(build, listener->sink, error)))
        return false;
    for (const char *const *note = words_of(&build->notes); *note; note++) {
        bool is_new = true;
        pthread_mutex_lock(&listener->lock);
        map_insert(&listener->notes, hash_str(str_of(*note)), &is_new);
        pthread_mutex_unlock(&listener->lock);
        if (is_new) task_warn(build->request->task, "%s", *note);
    }
    return true;
}

static bool list(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    Project *project = input;
    ViewOptions for_assembly = *options;
    for_assembly.view = STRATA_VIEW_ASM;
    Request request;
    request_init(&request, project, &for_assembly, task);
    Listener listener = {.sink = sink, .lock = PTHREAD_MUTEX_INITIALIZER};
    Survey survey;
    survey_init(&survey, &request, list_unit, &listener);
    survey.failures = sink;
    bool listed = survey_run(&survey, NULL, project->units.count, error) &&
                  (!survey_all_failed(&survey) ||
                   FAIL(error, STRATA_TOOL_FAILED, "%s: none of its %zu units compiled",
                        project->name, survey.failed));
    survey_deinit(&survey);
    map_deinit(&listener.notes);
    fingerprints_deinit(&request.fingerprints);
    return listed;
}

static bool show(Request *request, const Target *target, Listing *listing, Error *error) {
    const Project *project = request->project;
    if (target->kind == TARGET_ADDRESS)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: source code has no addresses; give the binary instead", project->name);
    if (target->kind == TARGET_ALL && project->units.count > 1)
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: name a function or FILE:LINE; `strata list` lists them", project->name);
    if (target->kind == TARGET_ALL) return show_only_unit(request, listing, error);
    Search search;
    search_init(&search, request, target);
    bool shown =
        (target->kind == TARGET_LINE ? search_for_line : search_for_name)(&search, error) &&
        search_show(&search, listing, error);
    search_deinit(&search);
    return shown;
}

static bool view(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    Request request;
    request_init(&request, input, options, task);
    bool shown = show(&request, target, listing, error);
    fingerprints_deinit(&request.fingerprints);
    return shown;
}

const InputKind project_input = {
    "project",  claims_project, open_project, close_project,
    lacks_view, lacks_option,   list,         .view = view,
};

const InputKind source_input = {
    "source",   claims_source, open_source, close_project,
    lacks_view, lacks_option,  list,        .view = view,
};
