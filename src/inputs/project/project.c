#include "inputs/project/project.h"

#include "base/text/path.h"
#include "inputs/project/each_object.h"
#include "inputs/project/enclosing.h"
#include "inputs/project/list.h"
#include "inputs/project/listed.h"
#include "inputs/project/search/search.h"
#include "inputs/project/view.h"

#include <limits.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_SECONDS 300

static bool claims_project(const InputProbe *probe) {
    return probe->is_folder || str_is(probe->extension, ".json");
}

static bool claims_source(const InputProbe *probe) {
    return !probe->is_folder && language_of_file(str_of(probe->path)) != LANGUAGE_NONE;
}

static void close_project(void *input) {
    Project *project = input;
    for (size_t i = 0; i < project->programs.count; i++) binary_destroy(project->programs.items[i]);
    array_deinit(&project->programs);
    ninja_folders_deinit(&project->ninja);
    array_deinit(&project->units);
    map_deinit(&project->session.running);
    arena_deinit(&project->arena);
    free(project);
}

static bool read_database_file(Project *project, const char *path, Error *error) {
    FileIdentity identity;
    watch_file(project->session.watch, path);
    if (file_identify(path, &identity))
        project->database_modified_ns = MAX(identity.modified_ns, 1);
    return units_read_database(&project->units, &project->arena, path, error);
}

static bool read_database(Project *project, const char *path, Error *error) {
    if (!file_is_folder(path)) return read_database_file(project, path, error);
    for (const char *const *place = DATABASE_PLACES; *place; place++) {
        const char *database = path_join(&project->arena, str_of(path), str_of(*place));
        if (!database) return FAIL_NO_MEMORY(error);
        if (file_is_regular(database)) return read_database_file(project, database, error);
    }
    char real[PATH_MAX];
    const char *manifest =
        realpath(path, real) ? find_enclosing_package(str_of(real), &project->arena) : NULL;
    if (project->arena.failed) return FAIL_NO_MEMORY(error);
    if (manifest)
        return FAIL(error, STRATA_BAD_INPUT, "%s: is inside a Cargo project; give %s", path,
                    manifest);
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
        .programs_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    ninja_folders_init(&project->ninja);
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
    if (options->built && options->view != STRATA_VIEW_ASM && options->view != STRATA_VIEW_MACHINE)
        return "what was built has only the asm and machine views; leave out --built";
    CpuFamily family = family_of_preset(options->cpu);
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

static bool list(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    ViewOptions for_assembly = *options;
    for_assembly.view = STRATA_VIEW_ASM;
    ProjectRequest request;
    bool listed = project_request_init(&request, input, &for_assembly, task, error) &&
                  project_list(&request, sink, error);
    project_request_deinit(&request);
    return listed;
}

static bool view_subject(Project *project, ProjectSubject subject, const ViewOptions *options,
                         Listing *listing, const Task *task, Error *error) {
    ProjectRequest request;
    bool shown = project_request_init(&request, project, options, task, error) &&
                 project_view(&request, subject, listing, error);
    project_request_deinit(&request);
    return shown;
}

static bool view(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    return view_subject(input, (ProjectSubject){.target = target}, options, listing, task, error);
}

static bool view_identity(void *input, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    return view_subject(input, (ProjectSubject){.identity = identity}, options, listing, task,
                        error);
}

static bool view_listed(void *input, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    ProjectRequest request;
    bool shown = project_request_init(&request, input, options, task, error) &&
                 project_view_listed(&request, functions, count, listing, error);
    project_request_deinit(&request);
    return shown;
}

static bool seek_type(void *input, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error) {
    ProjectRequest request;
    bool searched = project_request_init(&request, input, options, task, error);
    /* A program may describe only the types that LTO kept, so each object is refused instead. */
    request.objects.is_skipped = NULL;
    searched = searched && search_for_type(input, &request.builds, seeker, error);
    project_request_deinit(&request);
    return searched;
}

static bool visit_objects(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    ProjectRequest request;
    bool visited = project_request_init(&request, input, options, task, error);
    /* Programs overlap, so they can't be added up. */
    request.objects.is_skipped = NULL;
    visited = visited && project_visit_objects(input, &request.builds, visitor, error);
    project_request_deinit(&request);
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
