#include "inputs/cargo/input.h"

#include "base/text/path.h"
#include "inputs/cargo/absence.h"
#include "inputs/cargo/variant.h"
#include "inputs/project/scan/crates.h"
#include "inputs/project/search/search.h"
#include "names/names.h"

#include <stdio.h>

#define UNSHIPPED_NOTE                                                                           \
    "cargo's build has no code for this: it is unused, or is left for each crate that calls it " \
    "to compile. It is shown as it compiles on its own"

typedef struct {
    CargoWorkspace workspace;
    CargoVariants variants;
} CargoInput;

static bool folder_has(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && file_is_regular(path);
}

/* A folder that also has a compile database stays a project of C. */
static bool claims(const InputProbe *probe) {
    if (!probe->is_folder) return str_is(path_name(str_of(probe->path)), CARGO_MANIFEST);
    for (const char *const *place = DATABASE_PLACES; *place; place++)
        if (folder_has(probe->path, *place)) return false;
    return folder_has(probe->path, CARGO_MANIFEST);
}

static void close_input(void *state) {
    CargoInput *input = state;
    cargo_variants_deinit(&input->variants);
    cargo_workspace_deinit(&input->workspace);
    free(input);
}

static void *open_input(const char *path, const strata_input_options *options, Watch *watch,
                        const Task *task, Error *error) {
    CargoInput *input = calloc(1, sizeof *input);
    if (!input) {
        error_set_no_memory(error);
        return NULL;
    }
    cargo_variants_init(&input->variants, &input->workspace);
    if (cargo_workspace_init(&input->workspace, path, options, watch, task, error)) return input;
    close_input(input);
    return NULL;
}

bool cargo_input_set_mirror(void *input, const char *root, const char *const *changed,
                            const Task *task, Error *error) {
    return cargo_workspace_set_mirror(&((CargoInput *)input)->workspace, root, changed, task,
                                      error);
}

static const char *lacks_view(void *state, const ViewOptions *options) {
    (void)state;
    CpuFamily family = family_of_preset(options->cpu);
    return toolchain_lacks_view(&rustc_toolchain, family, options->view);
}

/* Passes on the functions that have code as shipped, and then the others. */
typedef struct {
    const FunctionSink *sink;
    const Project *project;
    pthread_mutex_t lock;
    Map shipped; /* the hashes of their symbols, and of the definitions of those with code */
} CargoLister;

static uint64_t hash_symbol(const Function *function) {
    return hash_str(name_original(str_of(function->linkage_name)));
}

/* An #[inline] function has another symbol when it is compiled on its own. */
static uint64_t hash_definition(const Function *function) {
    Buffer name = {0};
    name_append_bare(&name, name_original(str_of(function->linkage_name)));
    uint64_t hash = name.failed ? hash_symbol(function)
                                : hash_combine(hash_str(buffer_view(&name)), function->line);
    buffer_deinit(&name);
    return hash;
}

static void add_shipped(void *context, const Function *function) {
    CargoLister *lister = context;
    pthread_mutex_lock(&lister->lock);
    bool is_kept =
        function && map_insert(&lister->shipped, hash_symbol(function), NULL) &&
        (function->absence_kind || map_insert(&lister->shipped, hash_definition(function), NULL));
    pthread_mutex_unlock(&lister->lock);
    lister->sink->add(lister->sink->context, is_kept ? function : NULL);
}

static bool is_shipped(const CargoLister *lister, const Function *function) {
    return map_find(&lister->shipped, hash_symbol(function)) ||
           map_find(&lister->shipped, hash_definition(function));
}

static void add_unshipped(void *context, const Function *function) {
    CargoLister *lister = context;
    bool is_own = function && crates_own_file(lister->project, str_of(function->file));
    bool is_alias = function && function_is_alias(function);
    if (!function || ((is_own || is_alias) && !is_shipped(lister, function)))
        lister->sink->add(lister->sink->context, function);
}

/* A library that nothing uses has no code for its small functions, which its user will expect. */
static bool list(void *state, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    CargoInput *input = state;
    CargoVariant *variant = cargo_variant_acquire(&input->variants, options, task, error);
    if (!variant) return false;
    crate_graph_warn_of_unlisted_changes(&variant->graph, task);
    Project *unused = variant->projects[CRATES_UNUSED_LIBRARIES];
    CargoLister lister = {sink, unused, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool listed =
        project_input.list(variant->projects[CRATES_AS_SHIPPED], options,
                           &(FunctionSink){add_shipped, &lister}, task, error) &&
        (!unused->units.count || options->built ||
         project_input.list(unused, options, &(FunctionSink){add_unshipped, &lister}, task, error));
    map_deinit(&lister.shipped);
    cargo_variant_release(&input->variants, variant);
    return listed;
}

/* A request for a view. */
typedef struct {
    Target target;            /* for an identity, only its symbol as the name */
    const Identity *identity; /* or NULL */
    const ViewOptions *options;
    Listing *listing;
    const Task *task;
} CargoRequest;

static bool view_in(Project *project, const CargoRequest *request, Error *error) {
    if (request->identity)
        return project_input.view_identity(project, request->identity, request->options,
                                           request->listing, request->task, error);
    return project_input.view(project, &request->target, request->options, request->listing,
                              request->task, error);
}

static bool find_definition(const Project *project, const CargoRequest *request,
                            RustDefinition *definition, Error *error) {
    Arena arena = {0};
    CrateQuery query = {request->target.name, .file = request->target.file};
    if (name_is_mangled(query.name)) query.name = search_readable_name(query.name, &arena);
    bool whole = crates_find_definition(project, query, definition) && !arena.failed;
    arena_deinit(&arena);
    return whole || FAIL_NO_MEMORY(error);
}

static bool view_unshipped(const CargoVariant *variant, const CargoRequest *request, Error *error) {
    if (!view_in(variant->projects[CRATES_WITH_ALL_FUNCTIONS], request, error)) return false;
    if (request->options->plain) task_warn(request->task, UNSHIPPED_NOTE);
    else listing_add_note(request->listing, STRATA_NONE, UNSHIPPED_NOTE);
    return true;
}

static bool view_in_variant(const CargoVariant *variant, const CargoRequest *request,
                            Error *error) {
    bool is_early = rustc_toolchain.views[request->options->view]->precedes_inlining;
    Project *project = variant->projects[is_early ? CRATES_WITH_ALL_FUNCTIONS : CRATES_AS_SHIPPED];
    if (view_in(project, request, error)) return true;
    RustDefinition definition;
    if (error->status != STRATA_NOT_FOUND || request->options->built ||
        !find_definition(project, request, &definition, error))
        return false;
    /* A macro may define a function that the user has seen listed. */
    if (!is_early && (definition != RUST_UNDEFINED || request->identity)) {
        strata_error_clear(error);
        if (view_unshipped(variant, request, error)) return true;
    }
    if (error->status == STRATA_NOT_FOUND && !request->identity &&
        request->target.kind == TARGET_NAME)
        cargo_explain_absence(variant->build.workspace, request->target.name, definition, error);
    return false;
}

static bool answer(CargoInput *input, const CargoRequest *request, Error *error) {
    CargoVariant *variant =
        cargo_variant_acquire(&input->variants, request->options, request->task, error);
    if (!variant) return false;
    Error problem = {0};
    bool shown = view_in_variant(variant, request, &problem);
    error_move(shown ? NULL : error, &problem);
    cargo_variant_release(&input->variants, variant);
    return shown;
}

static bool view(void *state, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    return answer(state, &(CargoRequest){*target, NULL, options, listing, task}, error);
}

static bool view_identity(void *state, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    Target target = {TARGET_NAME, .name = identity->symbol};
    return answer(state, &(CargoRequest){target, identity, options, listing, task}, error);
}

static size_t count_functions(const Listing *listing, size_t first) {
    size_t count = 0;
    for (size_t i = first; i < listing->sections.count; i++)
        count += listing->sections.items[i].kind == STRATA_SECTION_FUNCTION;
    return count;
}

/* Each of the two projects that `list` drew on adds functions until it meets one of the other's. */
static bool add_listed(const CargoVariant *variant, const Function *const *functions, size_t count,
                       const CargoRequest *request, Error *error) {
    Project *projects[] = {variant->projects[CRATES_AS_SHIPPED],
                           variant->projects[CRATES_UNUSED_LIBRARIES]};
    for (size_t turn = 0;; turn++) {
        size_t first = request->listing->sections.count;
        if (project_input.view_listed(projects[turn % 2], functions, count, request->options,
                                      request->listing, request->task, error))
            return true;
        size_t added = count_functions(request->listing, first);
        if (error->status != STRATA_NOT_FOUND || (turn && !added)) return false;
        strata_error_clear(error);
        functions += added;
        count -= added;
    }
}

static bool view_listed(void *state, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    CargoInput *input = state;
    CargoVariant *variant = cargo_variant_acquire(&input->variants, options, task, error);
    if (!variant) return false;
    Error problem = {0};
    CargoRequest request = {.options = options, .listing = listing, .task = task};
    bool shown = add_listed(variant, functions, count, &request, &problem);
    error_move(shown ? NULL : error, &problem);
    cargo_variant_release(&input->variants, variant);
    return shown;
}

static bool seek_type(void *state, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error) {
    CargoInput *input = state;
    CargoVariant *variant = cargo_variant_acquire(&input->variants, options, task, error);
    bool searched = variant && project_input.seek_type(variant->projects[CRATES_WITH_ALL_FUNCTIONS],
                                                       seeker, options, task, error);
    cargo_variant_release(&input->variants, variant);
    return searched;
}

static bool visit_objects(void *state, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    CargoInput *input = state;
    CargoVariant *variant = cargo_variant_acquire(&input->variants, options, task, error);
    bool visited = variant && project_input.visit_objects(variant->projects[CRATES_AS_SHIPPED],
                                                          visitor, options, task, error);
    cargo_variant_release(&input->variants, variant);
    return visited;
}

const InputKind cargo_input = {
    "project",
    claims,
    open_input,
    close_input,
    lacks_view,
    .list = list,
    .view = view,
    .view_identity = view_identity,
    .view_listed = view_listed,
    .seek_type = seek_type,
    .visit_objects = visit_objects,
};
