#include "inputs/cargo/workspace.h"

#include "base/system/file.h"
#include "base/text/path.h"

#include <fnmatch.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>

#define MAX_OUTPUT_SIZE (2 * GIB)
/* Of Rust 1.N. */
#define FIRST_WITH_REMAP_SCOPE 95

/* The options of `cargo build` that a user may add. The others write files, or change its output.
 */
#define ALLOWED_FLAGS                                                                         \
    "--lib --bin --bins --example --examples --test --tests --bench --benches --all-targets " \
    "--workspace --exclude --all-features --no-default-features --target --config --offline " \
    "--frozen --locked --ignore-rust-version --jobs -j* -Z*"

bool cargo_run(const CargoWorkspace *workspace, Process process, ProcessResult *result,
               const Task *task, Error *error) {
    process.folder = workspace->folder;
    process.time_limit_ms = (uint64_t)workspace->options->timeout_seconds * 1000;
    process.output_limit = MAX_OUTPUT_SIZE;
    Error problem = {0};
    if (process_run(&process, result, task, &problem)) return true;
    if (problem.status == STRATA_NOT_FOUND)
        error_set(&problem, STRATA_SYSTEM, "cargo is not installed; install the package cargo");
    error_move(error, &problem);
    return false;
}

/* Cargo's complaint is the last thing that it writes, after its progress. */
bool cargo_fail(const CargoWorkspace *workspace, Str complaints, Error *error) {
    Str complaint = complaints, line;
    for (Str rest = complaints, from = rest; str_next_line(&rest, &line); from = rest)
        if (str_starts_with(line, "error")) {
            complaint = from;
            break;
        }
    str_consume(&complaint, "error: ");
    Str summary = str_cut(&complaint, '\n');
    error_set(error, STRATA_TOOL_FAILED, "%s: cargo failed: %.*s", workspace->name,
              STR_ARG(summary));
    error_set_detail(error, str_trim_right(complaint));
    return false;
}

static void select_each(CargoWorkspace *workspace, const char *option, const char *const *values) {
    for (; values && *values; values++)
        words_add(&workspace->selection, arena_printf(&workspace->arena, "%s=%s", option, *values));
}

static bool read_selection(CargoWorkspace *workspace, Error *error) {
    const strata_input_options *options = workspace->options;
    select_each(workspace, "--package", options->packages);
    select_each(workspace, "--features", options->features);
    select_each(workspace, "--profile",
                WORDS(options->profile_name ? options->profile_name : "release"));
    for (const char *const *flag = options->cargo_flags; flag && *flag; flag++) {
        Str word = str_of(*flag);
        if (**flag == '-' && !word_matches(str_cut(&word, '='), ALLOWED_FLAGS))
            return FAIL(error, STRATA_BAD_INPUT, "%s: can't give cargo %s; it may have %s",
                        workspace->name, *flag, ALLOWED_FLAGS);
        words_add(&workspace->selection, *flag);
    }
    return !workspace->selection.failed || FAIL_NO_MEMORY(error);
}

static const char *copy_text(CargoWorkspace *workspace, const json_t *value) {
    return arena_text(&workspace->arena, str_of(json_string_value(value)));
}

static void read_package(CargoWorkspace *workspace, const json_t *package) {
    const char *manifest = json_string_value(json_object_get(package, "manifest_path"));
    if (manifest) watch_file(workspace->watch, manifest);
    const json_t *targets = json_object_get(package, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *item = json_array_get(targets, i);
        CargoTarget target = {
            .package = copy_text(workspace, json_object_get(package, "name")),
            .name = copy_text(workspace, json_object_get(item, "name")),
            .kind = copy_text(workspace, json_array_get(json_object_get(item, "kind"), 0)),
            .source = copy_text(workspace, json_object_get(item, "src_path")),
        };
        workspace->arena.failed |= !array_push(&workspace->targets, target);
    }
}

static bool read_metadata(CargoWorkspace *workspace, Str text, Error *error) {
    json_error_t problem;
    json_t *metadata = json_loadb(text.data, text.size, 0, &problem);
    if (!metadata && json_error_code(&problem) == json_error_out_of_memory)
        return FAIL_NO_MEMORY(error);
    workspace->root = copy_text(workspace, json_object_get(metadata, "workspace_root"));
    const json_t *packages = json_object_get(metadata, "packages");
    for (size_t i = 0; i < json_array_size(packages); i++)
        read_package(workspace, json_array_get(packages, i));
    json_decref(metadata);
    if (workspace->arena.failed) return FAIL_NO_MEMORY(error);
    return *workspace->root || FAIL(error, STRATA_TOOL_FAILED,
                                    "%s: `cargo metadata` named no workspace", workspace->name);
}

static bool find_folder(CargoWorkspace *workspace, const char *path, Error *error) {
    char folder[PATH_MAX];
    if (!file_is_folder(path)) path = arena_text(&workspace->arena, path_folder(str_of(path)));
    if (!path) return FAIL_NO_MEMORY(error);
    if (!realpath(path, folder)) return FAIL_ERRNO(error, path);
    workspace->folder = arena_text(&workspace->arena, str_of(folder));
    return workspace->folder || FAIL_NO_MEMORY(error);
}

bool cargo_workspace_init(CargoWorkspace *workspace, const char *path,
                          const strata_input_options *options, Watch *watch, const Task *task,
                          Error *error) {
    *workspace = (CargoWorkspace){.name = path, .options = options, .watch = watch};
    cache_init(&workspace->cache);
    if (!find_folder(workspace, path, error) || !read_selection(workspace, error)) return false;
    /* With --no-deps cargo resolves nothing, and so has no use for a lock file. */
    Process process = {.arguments = WORDS("cargo", "metadata", "--no-deps", "--format-version=1",
                                          "--color=never")};
    ProcessResult result;
    bool is_read = cargo_run(workspace, process, &result, task, error) &&
                   (result.status == 0 || cargo_fail(workspace, buffer_view(&result.err), error)) &&
                   read_metadata(workspace, buffer_view(&result.out), error);
    process_result_deinit(&result);
    if (is_read) cargo_watch_settings(workspace, watch);
    return is_read;
}

void cargo_workspace_deinit(CargoWorkspace *workspace) {
    array_deinit(&workspace->targets);
    words_deinit(&workspace->selection);
    words_deinit(&workspace->mirror_flags);
    arena_deinit(&workspace->arena);
}

/* The path of a source outside the workspace is in the messages of its panics. The debug
 * information must keep the mirror's path, which has the old text. */
bool cargo_workspace_set_mirror(CargoWorkspace *workspace, const char *root,
                                const char *const *changed, const Task *task, Error *error) {
    workspace->mirror = str_of(root);
    workspace->changed = changed;
    ProcessResult result;
    bool ran =
        cargo_run(workspace, (Process){.arguments = WORDS("cargo", "-V")}, &result, task, error);
    Str version = buffer_view(&result.out);
    uint64_t minor;
    if (str_consume(&version, "cargo 1.") && str_consume_decimal(&version, &minor) &&
        minor >= FIRST_WITH_REMAP_SCOPE) {
        words_add(&workspace->mirror_flags,
                  arena_printf(&workspace->arena, "--remap-path-prefix=%s=/", root));
        words_add(&workspace->mirror_flags, "--remap-path-scope=macro");
    }
    process_result_deinit(&result);
    return ran && (!workspace->mirror_flags.failed || FAIL_NO_MEMORY(error));
}

static void watch_in(Watch *watch, Str folder, const char *name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s/%s", STR_ARG(folder), name) < PATH_MAX)
        watch_file(watch, path);
}

void cargo_watch_settings(const CargoWorkspace *workspace, Watch *watch) {
    static const char *const settings[] = {".cargo/config.toml", ".cargo/config",
                                           "rust-toolchain.toml", "rust-toolchain"};
    watch_in(watch, str_of(workspace->root), CARGO_MANIFEST);
    watch_in(watch, str_of(workspace->root), "Cargo.lock");
    for (Str folder = str_of(workspace->folder); folder.size > 1; folder = path_folder(folder))
        for (size_t i = 0; i < COUNT_OF(settings); i++) watch_in(watch, folder, settings[i]);
}

/* A specification is a package's whole id, or NAME or NAME@VERSION, perhaps with a `*`. */
static bool is_specified(const char *specification, const char *package, const char *package_id) {
    Str rest = str_of(specification), name = str_cut(&rest, '@');
    char pattern[NAME_MAX + 1];
    snprintf(pattern, sizeof pattern, "%.*s", STR_ARG(name));
    return strcmp(specification, package_id) == 0 || fnmatch(pattern, package, 0) == 0;
}

bool cargo_package_is_own(const CargoWorkspace *workspace, const char *package,
                          const char *package_id, const char *source) {
    const char *const *chosen = workspace->options->packages;
    if (chosen && *chosen) {
        while (*chosen && !is_specified(*chosen, package, package_id)) chosen++;
        return *chosen != NULL;
    }
    for (size_t i = 0; i < workspace->targets.count; i++)
        if (strcmp(workspace->targets.items[i].source, source) == 0) return true;
    return false;
}
