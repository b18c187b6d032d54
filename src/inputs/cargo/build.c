#include "inputs/cargo/build.h"

#include "base/text/path.h"
#include "inputs/cargo/lock_file.h"
#include "inputs/cargo/messages.h"
#include "inputs/cargo/wrapper.h"
#include "inputs/toolchains/build/dependencies.h"

#include <inttypes.h>

/* Raise the version when the wrapper changes: cargo does not know what that adds. */
static const CacheKind area_kind = {"cargo", 1};

typedef struct {
    CargoBuild *build;
    const CargoChanges *changes;
    Watch *watch;
    const Task *task;
    const char *wrapper;
    /* NULL for the workspace's own. */
    const char *lock_file;
    LockWay lock_way;
    size_t compiled; /* how many times cargo has run rustc */
    /* Of the last attempt. */
    CargoMessages messages;
    ProcessResult result;
} CargoRun;

static const char *path_in_area(CargoBuild *build, const char *prefix, const char *name) {
    return arena_printf(&build->arena, "%s%s/%s", prefix, build->area.path, name);
}

static void add_command(CargoRun *run, Words *arguments, Words *environment) {
    CargoBuild *build = run->build;
    words_add_all(arguments,
                  WORDS("cargo", "build", "-vv", "--color=never", "--message-format=json"));
    words_add(arguments, path_in_area(build, "--target-dir=", "target"));
    words_add_all(arguments, words_of(&build->workspace->selection));
    if (run->changes->triple) words_add_all(arguments, WORDS("--target", run->changes->triple));

    words_add(environment, path_in_area(build, "CARGO_BUILD_BUILD_DIR=", "target"));
    words_add(environment, arena_printf(&build->arena, "RUSTC_WRAPPER=%s", run->wrapper));
    words_add_all(environment, WORDS("CARGO_TERM_PROGRESS_WHEN=never", "RUSTC_ICE=0"));
    if (run->changes->rustc)
        words_add(environment, arena_printf(&build->arena, "RUSTC=%s", run->changes->rustc));
    if (run->lock_file)
        lock_file_add_options(run->lock_file, run->lock_way, arguments, environment, &build->arena);
}

/* True if cargo ran to its end, whatever its status. */
static bool attempt(CargoRun *run, bool is_locked, Error *error) {
    CargoBuild *build = run->build;
    cargo_messages_deinit(&run->messages);
    run->messages = (CargoMessages){.arena = &build->arena, .task = run->task};
    process_result_deinit(&run->result);
    Words arguments = {0}, environment = {0};
    add_command(run, &arguments, &environment);
    if (is_locked) words_add(&arguments, "--locked");
    Process process = {.arguments = words_of(&arguments),
                       .environment = words_of(&environment),
                       .on_output = cargo_messages_feed,
                       .on_tick = cargo_messages_show_progress,
                       .context = &run->messages};
    bool ran = arguments.failed || environment.failed
                   ? FAIL_NO_MEMORY(error)
                   : cargo_run(build->workspace, process, &run->result, run->task, error);
    build->invocations.arena.failed |= run->result.err.failed;
    run->compiled +=
        invocations_read(&build->invocations, buffer_view(&run->result.err), run->wrapper);
    words_deinit(&arguments);
    words_deinit(&environment);
    return ran;
}

/* A cargo that does not know a way to move the lock file may ignore it. So --locked is dropped only
 * once cargo has said that the file which it wants to write is ours. */
static bool attempt_with_private_lock_file(CargoRun *run, Error *error) {
    CargoBuild *build = run->build;
    run->lock_file = lock_file_prepare(build->workspace, build->area.path, &build->arena, error);
    if (!run->lock_file) return false;
    for (run->lock_way = 0; run->lock_way < LOCK_WAY_COUNT; run->lock_way++) {
        if (!attempt(run, true, error)) return false;
        Str complaints = buffer_view(&run->result.err);
        if (run->messages.has_any) return true;
        if (lock_file_was_refused(complaints, run->lock_file)) return attempt(run, false, error);
        if (!lock_file_way_is_unknown(complaints)) return true;
    }
    return FAIL(
        error, STRATA_UNSUPPORTED,
        "%s: Cargo.lock is missing or out of date, and this cargo can't keep one elsewhere; "
        "run `cargo update --workspace`",
        build->workspace->name);
}

static bool run_cargo(CargoRun *run, Error *error) {
    if (words_find_last(&run->build->workspace->selection, "--locked --frozen"))
        return attempt(run, false, error);
    return attempt(run, true, error) &&
           (run->messages.has_any || !lock_file_was_refused(buffer_view(&run->result.err), NULL) ||
            attempt_with_private_lock_file(run, error));
}

/* What build scripts write in the area is no edit. */
static void watch_each(CargoRun *run, Words *files) {
    for (const char *const *file = words_of(files); *file; file++)
        if (!str_starts_with(str_of(*file), run->build->area.path)) watch_file(run->watch, *file);
    run->build->arena.failed |= files->failed;
    words_deinit(files);
}

static void watch_sources(CargoRun *run) {
    CargoBuild *build = run->build;
    for (size_t i = 0; i < build->invocations.list.count; i++) {
        const Invocation *invocation = &build->invocations.list.items[i];
        if (!invocation->is_local) continue;
        Words files = {0};
        invocation_list_sources(invocation, build->workspace->root, &files, &build->arena);
        words_add(&files, path_join(&build->arena, str_of(invocation->package_folder),
                                    STR(CARGO_MANIFEST)));
        watch_each(run, &files);
    }
}

/* Cargo goes by a source's time of modification. So it misses a file that is replaced by an older
 * one, and takes a crate of another commit's mirror for this one's. */
static void remove_stale_outputs(CargoBuild *build) {
    Str mirror = build->workspace->mirror;
    for (size_t i = 0; i < build->invocations.list.count; i++) {
        const Invocation *invocation = &build->invocations.list.items[i];
        Str folder = str_of(invocation->package_folder);
        if (invocation->is_local &&
            (!str_equal(str_take(folder, mirror.size), mirror) ||
             invocation_is_stale(invocation, build->workspace->root, &build->arena)))
            invocation_remove_outputs(invocation, &build->arena);
    }
}

/* Beside each final product, cargo lists what it was made from, with the files that build scripts
 * asked to be run again for. */
static void watch_script_inputs(CargoRun *run, const ArtifactMessage *message) {
    CargoBuild *build = run->build;
    Str file = str_of(message->file);
    file.size -= path_extension(file).size;
    const char *list = arena_printf(&build->arena, "%.*s.d", STR_ARG(file));
    Words files = {0};
    if (list) make_rule_read_file(list, build->workspace->root, &files, &build->arena);
    watch_each(run, &files);
}

/* A target's name may have a `-` where its crate's has `_`. */
static bool is_crate_of(const char *crate, const char *target) {
    while (*crate && *crate == (*target == '-' ? '_' : *target)) crate++, target++;
    return !*crate && !*target;
}

static bool add_artifact(CargoRun *run, const ArtifactMessage *message, Error *error) {
    CargoBuild *build = run->build;
    CargoArtifact artifact = {
        .package_id = message->package_id, .kind = message->kind, .source = message->source};
    for (size_t i = 0; !artifact.output && i < build->invocations.list.count; i++) {
        artifact.invocation = &build->invocations.list.items[i];
        if (is_crate_of(artifact.invocation->crate_name, message->name))
            artifact.output =
                invocation_find_output(artifact.invocation, message->file, &build->arena);
    }
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    if (!artifact.output)
        return FAIL(error, STRATA_TOOL_FAILED, "%s: cargo did not say how it compiled %s",
                    build->workspace->name, message->name);
    if (strcmp(artifact.output, message->file) != 0) watch_script_inputs(run, message);
    return array_push(&build->artifacts, artifact) || FAIL_NO_MEMORY(error);
}

static bool report_failure(CargoRun *run, Error *error) {
    CargoBuild *build = run->build;
    Words files = {0};
    for (const char *const *file = words_of(&run->messages.error_files); *file; file++)
        words_add(&files, path_join(&build->arena, str_of(build->workspace->root), str_of(*file)));
    watch_each(run, &files);
    cargo_fail(build->workspace, buffer_view(&run->result.err), error);
    if (run->messages.errors.size)
        error_set_detail(error, str_trim_right(buffer_view(&run->messages.errors)));
    return false;
}

static bool read_outcome(CargoRun *run, Error *error) {
    watch_sources(run);
    if (run->result.status != 0) return report_failure(run, error);
    for (size_t i = 0; i < run->messages.artifacts.count; i++)
        if (!add_artifact(run, &run->messages.artifacts.items[i], error)) return false;
    return !run->build->arena.failed || FAIL_NO_MEMORY(error);
}

/* The area is whole only if it has the command for each file that cargo made, so they are saved
 * even when cargo fails or is stopped. */
static bool update_area(CargoRun *run, AreaOutcome *outcome, Error *error) {
    CargoBuild *build = run->build;
    const char *saved = path_in_area(build, "", "commands");
    run->wrapper = path_in_area(build, "", "rustc-wrapper");
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    if (!cargo_wrapper_write(run->wrapper, &run->changes->flags, &build->workspace->mirror_flags,
                             error) ||
        !invocations_load(&build->invocations, saved, error))
        return false;
    /* The sources of the last build are watched first, so that an edit during this one is seen. */
    watch_sources(run);
    remove_stale_outputs(build);
    bool ran = run_cargo(run, error);
    if (!run->compiled && !build->invocations.arena.failed) *outcome = AREA_UNCHANGED;
    else if (invocations_save(&build->invocations, saved, ran ? error : NULL))
        *outcome = AREA_CHANGED;
    return ran && *outcome != AREA_SPOILT && read_outcome(run, error);
}

Digest cargo_changes_digest(const CargoChanges *changes) {
    Digest digest = {0};
    digest_add_str(&digest, str_of(changes->triple));
    digest_add_str(&digest, str_of(changes->rustc));
    for (const char *const *flag = words_of(&changes->flags); *flag; flag++)
        digest_add_str(&digest, str_of(*flag));
    return digest;
}

bool cargo_build_init(CargoBuild *build, const CargoWorkspace *workspace,
                      const CargoChanges *changes, Watch *watch, const Task *task, Error *error) {
    *build = (CargoBuild){.workspace = workspace};
    Digest key = cargo_changes_digest(changes);
    /* The commits that one folder mirrors in turn share an area, and so their dependencies. */
    if (workspace->mirror.size) digest_add_str(&key, path_folder(workspace->mirror));
    digest_add_str(&key, path_from_folder(str_of(workspace->root), workspace->mirror));
    build->has_area = cache_area_init(&build->area, &workspace->cache, &area_kind, key, error);
    if (!build->has_area || !cache_area_begin(&build->area, task, error)) return false;
    cargo_watch_settings(workspace, watch);
    CargoRun run = {build, changes, watch, .task = task};
    AreaOutcome outcome = AREA_SPOILT;
    bool is_built = update_area(&run, &outcome, error);
    cache_area_end(&build->area, outcome);
    if (build->area.cache && build->area.size > workspace->cache.limit)
        task_warn(task,
                  "%s: cargo's build takes %" PRIu64
                  " bytes, which is over the cache's limit, so it "
                  "will not be kept; raise STRATA_CACHE_LIMIT",
                  workspace->name, build->area.size);
    cargo_messages_deinit(&run.messages);
    process_result_deinit(&run.result);
    return is_built;
}

void cargo_build_deinit(CargoBuild *build) {
    if (build->has_area) cache_area_deinit(&build->area);
    invocations_deinit(&build->invocations);
    array_deinit(&build->artifacts);
    arena_deinit(&build->arena);
}
