#include "inputs/cargo/graph.h"

#include "base/text/path.h"

struct CrateNode {
    const CargoArtifact *artifact;
    Crate crate;
    CrateNode **uses;         /* those that it names with --extern; ends in NULL */
    bool is_tool;             /* it runs during the build, or is linked into what does */
    bool is_wanted;           /* it is one of the project's own, or is linked into one */
    bool is_absorbed;         /* all its code is made by link-time optimisation of another crate */
    const CrateNode *visitor; /* the last one whose upstream it was found in */
};

typedef ARRAY(const Crate *) Crates;

static bool is_kind(const CrateNode *node, const char *patterns) {
    return word_matches(str_of(node->artifact->kind), patterns);
}

static void node_init(CrateNode *node, const CargoArtifact *artifact,
                      const CargoWorkspace *workspace) {
    const Invocation *invocation = artifact->invocation;
    const char *package = invocation_variable(invocation, "CARGO_PKG_NAME");
    *node = (CrateNode){artifact, .crate = {invocation->crate_name, .flags = invocation->flags}};
    Crate *crate = &node->crate;
    crate->path_flags = words_of(&workspace->mirror_flags);
    crate->output = artifact->output;
    crate->is_own =
        package && !is_kind(node, "custom-build") &&
        cargo_package_is_own(workspace, package, artifact->package_id, artifact->source);
    crate->is_final = true;
    crate->has_lto = crate_find_flag(crate, "-Clto -Clto=fat -Clto=thin");
    crate->is_bitcode = crate_find_flag(crate, "-Clinker-plugin-lto*") && is_kind(node, "lib rlib");
}

/* A crate is named by its library or by its metadata, which differ only in their extensions. */
static Str without_extension(Str path) {
    return str_take(path, path.size - path_extension(path).size);
}

static void link_node(CrateGraph *graph, CrateNode *node, const StrMap *by_output) {
    size_t count = 0;
    while (node->crate.flags[count]) count++;
    CrateNode **use = node->uses = arena_new(&graph->arena, CrateNode *, count + 1);
    for (const char *const *flag = node->crate.flags; use && *flag; flag++) {
        const MapValue *used = str_map_find(by_output, without_extension(crate_extern_path(*flag)));
        if (used) *use++ = used->pointer;
    }
}

static bool link_nodes(CrateGraph *graph) {
    StrMap by_output = {0};
    for (size_t i = 0; i < graph->count; i++) {
        CrateNode *node = &graph->nodes[i];
        MapValue *slot =
            str_map_insert(&by_output, without_extension(str_of(node->crate.output)), NULL);
        if (slot) slot->pointer = node;
        graph->arena.failed |= !slot;
    }
    for (size_t i = 0; i < graph->count; i++) link_node(graph, &graph->nodes[i], &by_output);
    str_map_deinit(&by_output);
    return !graph->arena.failed;
}

static void mark_tool(CrateNode *node) {
    if (node->is_tool) return;
    node->is_tool = true;
    for (CrateNode **used = node->uses; *used; used++) mark_tool(*used);
}

/* A library that a tool uses too is compiled for it a second time, without optimisation. That copy
 * is not the project's unless it is the only one. */
static bool is_copy_for_tools(const CrateGraph *graph, const CrateNode *node) {
    for (size_t i = 0; node->is_tool && i < graph->count; i++)
        if (!graph->nodes[i].is_tool &&
            strcmp(graph->nodes[i].artifact->source, node->artifact->source) == 0)
            return true;
    return false;
}

/* Macros are no part of the product. So unless they were asked for, or are all that there is, they
 * are searched as a dependency is, but not listed. */
static void demote_macros(CrateGraph *graph) {
    const char *const *packages = graph->build->workspace->options->packages;
    bool has_product = false;
    for (const CrateNode *node = graph->nodes; node < graph->nodes + graph->count; node++)
        has_product |= node->crate.is_own && !is_kind(node, "proc-macro");
    for (CrateNode *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (has_product && !(packages && *packages) && is_kind(node, "proc-macro")) {
            node->is_wanted = node->crate.is_own;
            node->crate.is_own = false;
        }
}

static void gather_upstream(CrateGraph *graph, const CrateNode *root, const CrateNode *node,
                            Crates *upstream) {
    for (CrateNode **use = node->uses; *use; use++) {
        CrateNode *used = *use;
        if (used->visitor == root || is_kind(used, "proc-macro")) continue;
        used->visitor = root;
        used->is_wanted = true;
        used->crate.is_final = false;
        used->is_absorbed |= root->crate.has_lto && (used->crate.is_bitcode || !used->crate.is_own);
        graph->arena.failed |= !array_push(upstream, &used->crate);
        gather_upstream(graph, root, used, upstream);
    }
}

/* A dependency's upstream is left empty: nothing is looked for there. */
static void find_upstream(CrateGraph *graph, CrateNode *node) {
    Crates upstream = {0};
    if (node->crate.is_own) gather_upstream(graph, node, node, &upstream);
    node->is_wanted |= node->crate.is_own;
    graph->has_lto |= node->crate.is_own && node->crate.has_lto;
    if (array_push(&upstream, NULL))
        node->crate.upstream = arena_copy(&graph->arena, upstream.items, upstream.count);
    else graph->arena.failed = true;
    array_deinit(&upstream);
}

static void find_sources(CrateGraph *graph, CrateNode *node) {
    Words sources = {0};
    invocation_list_sources(node->artifact->invocation, graph->build->workspace->root, &sources,
                            &graph->arena);
    graph->arena.failed |= sources.failed;
    node->crate.sources = arena_copy(&graph->arena, words_of(&sources), sources.list.count + 1);
    words_deinit(&sources);
}

/* Cargo reports crates as they finish, which is in no fixed order. */
static int by_ownership_and_source(const void *left, const void *right) {
    const CrateNode *a = left, *b = right;
    if (a->crate.is_own != b->crate.is_own) return a->crate.is_own ? -1 : 1;
    int order = strcmp(a->artifact->source, b->artifact->source);
    return order ? order : strcmp(a->crate.output, b->crate.output);
}

bool crate_graph_init(CrateGraph *graph, const CargoBuild *build, Error *error) {
    *graph = (CrateGraph){build, .count = build->artifacts.count};
    CrateNode *nodes = graph->nodes = arena_new(&graph->arena, CrateNode, graph->count);
    if (!nodes) return FAIL_NO_MEMORY(error);
    CrateNode *end = nodes + graph->count;
    for (size_t i = 0; i < graph->count; i++)
        node_init(&nodes[i], &build->artifacts.items[i], build->workspace);
    qsort(nodes, graph->count, sizeof *nodes, by_ownership_and_source);
    if (!graph->count || !nodes[0].crate.is_own)
        return FAIL(error, STRATA_BAD_INPUT, "%s: cargo built no library or program",
                    build->workspace->name);
    if (!link_nodes(graph)) return FAIL_NO_MEMORY(error);

    for (CrateNode *node = nodes; node < end; node++)
        if (is_kind(node, "custom-build proc-macro")) mark_tool(node);
    for (CrateNode *node = nodes; node < end; node++)
        node->crate.is_own = node->crate.is_own && !is_copy_for_tools(graph, node);
    demote_macros(graph);
    for (CrateNode *node = nodes; node < end; node++) find_upstream(graph, node);
    for (CrateNode *node = nodes; node < end; node++)
        if (node->is_wanted) find_sources(graph, node);
    return !graph->arena.failed || FAIL_NO_MEMORY(error);
}

void crate_graph_deinit(CrateGraph *graph) {
    arena_deinit(&graph->arena);
}

static bool has_changed_source(const CrateNode *node, const CargoWorkspace *workspace) {
    for (const char *const *source = node->crate.sources; *source; source++) {
        Str in_mirror = path_from_folder(str_of(*source), workspace->mirror);
        for (const char *const *changed = workspace->changed; *changed; changed++)
            if (str_equal(in_mirror, str_skip(str_of(*changed), 1))) return true;
    }
    return false;
}

void crate_graph_warn_of_unlisted_changes(const CrateGraph *graph, const Task *task) {
    const CargoWorkspace *workspace = graph->build->workspace;
    for (size_t i = 0; workspace->changed && i < graph->count; i++) {
        const CrateNode *node = &graph->nodes[i];
        const char *package = invocation_variable(node->artifact->invocation, "CARGO_PKG_NAME");
        if (package && node->is_wanted && !node->crate.is_own && !node->is_absorbed &&
            !node->is_tool && has_changed_source(node, workspace))
            task_warn(task,
                      "%s has changed since the commit, but a dependency's own functions are left "
                      "out; give --package %s for those",
                      package, package);
    }
}

static bool is_in_set(const CrateNode *node, CrateSet set) {
    if (set == CRATES_UNUSED_LIBRARIES)
        return node->crate.is_own && node->crate.is_final && !node->is_tool &&
               is_kind(node, "lib rlib");
    return node->is_wanted && !(set == CRATES_AS_SHIPPED && node->is_absorbed);
}

static void add_unit(Project *project, const CrateNode *node, CrateSet set, const char *root) {
    Arena *arena = &project->arena;
    const Invocation *invocation = node->artifact->invocation;
    Crate *crate = arena_duplicate(arena, &node->crate, 1, sizeof *crate, _Alignof(Crate));
    char *file = arena_text(arena, str_of(node->artifact->source));
    if (!crate || !file) return;
    path_normalize(file);
    crate->keeps_all_functions = set != CRATES_AS_SHIPPED;
    crate->has_lto &= !crate->keeps_all_functions;
    TranslationUnit unit = {
        .folder = invocation_folder(invocation, root),
        .file = file,
        .name = path_from_folder(str_of(file), str_of(root)).data,
        .language = LANGUAGE_RUST,
        .command = arena_text_list(arena, WORDS(invocation->rustc, invocation->source)),
        .crate = crate,
        .environment = invocation->environment,
    };
    arena->failed |= !array_push(&project->units, unit);
    project->dependency_count += !crate->is_own;
}

Project *crate_graph_create_project(const CrateGraph *graph, CrateSet set, Error *error) {
    const CargoWorkspace *workspace = graph->build->workspace;
    Project *project = project_create(workspace->name, workspace->options, workspace->watch, error);
    if (!project) return NULL;
    for (int own = 1; own >= 0; own--)
        for (const CrateNode *node = graph->nodes; node < graph->nodes + graph->count; node++)
            if (node->crate.is_own == own && is_in_set(node, set))
                add_unit(project, node, set, workspace->root);
    if (project_identify_units(project, error)) return project;
    project_input.close(project);
    return NULL;
}
