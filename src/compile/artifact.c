#include "compile/artifact.h"

#include "compile/flags.h"
#include "compile/toolchain.h"

#include <unistd.h>

#define MAX_PART_SIZE (2 * GIB)
#define WAIT_MICROSECONDS 10000

/* Raise the version when a toolchain's commands change: the key has only the build's own flags. */
static const CacheKind artifact_kind = {"compiled", 3};

/* An entry is this, and then the parts. */
typedef struct {
    Digest dependencies;
    Digest content;
    uint64_t sizes[PART_COUNT];
} Header;

static Digest key_of(const Build *build, Product product, const char *subject) {
    Digest key = build->key;
    digest_add_number(&key, product);
    digest_add_str(&key, str_of(subject));
    if (product == PRODUCT_ASSEMBLY) {
        digest_add_str(&key, str_of(build->syntax_flag));
        digest_add_number(&key, build->options->full_debug_info);
    }
    return key;
}

static Digest digest_parts(const Str *parts) {
    Digest digest = {0};
    for (Part part = 0; part < PART_COUNT; part++) digest_add_str(&digest, parts[part]);
    return digest;
}

static bool is_current(Artifact *artifact, Build *build) {
    Header header;
    Str rest = artifact->entry.content;
    if (rest.size < sizeof header) return false;
    memcpy(&header, rest.data, sizeof header);
    rest = str_skip(rest, sizeof header);
    for (Part part = 0; part < PART_COUNT; part++) {
        artifact->parts[part] = str_take(rest, header.sizes[part]);
        rest = str_skip(rest, header.sizes[part]);
    }
    Digest dependencies;
    return digest_equal(digest_parts(artifact->parts), header.content) &&
           manifest_digest(artifact->parts[PART_MANIFEST], &build->search_folders,
                           &build->request->fingerprints, &dependencies) &&
           digest_equal(dependencies, header.dependencies);
}

static bool load(Artifact *artifact, Build *build, Digest key) {
    if (cache_entry_init(&artifact->entry, &build->request->project->cache, &artifact_kind, key) &&
        is_current(artifact, build))
        return true;
    cache_entry_deinit(&artifact->entry);
    return false;
}

/* The files are read anew: the request may have seen them before an edit that the compiler saw. */
static void store(const Artifact *artifact, Build *build, Digest key, struct timespec started) {
    Project *project = build->request->project;
    Header header = {.content = digest_parts(artifact->parts)};
    Str pieces[1 + PART_COUNT] = {{(const char *)&header, sizeof header}};
    for (Part part = 0; part < PART_COUNT; part++) {
        pieces[1 + part] = artifact->parts[part];
        header.sizes[part] = artifact->parts[part].size;
    }
    Str manifest = artifact->parts[PART_MANIFEST];
    Fingerprints fingerprints;
    fingerprints_init(&fingerprints, project->watch);
    if (manifest_digest(manifest, &build->search_folders, &fingerprints, &header.dependencies) &&
        manifest_is_older_than(manifest, started))
        cache_write(&project->cache, &artifact_kind, key, pieces, COUNT_OF(pieces), NULL);
    fingerprints_deinit(&fingerprints);
}

static void write_manifest(Workshop *workshop) {
    Build *build = workshop->build;
    Buffer *manifest = &workshop->parts[PART_MANIFEST];
    manifest_add_file(manifest, build->unit->file);
    Words inputs = {0};
    flags_hidden_inputs(words_of(&build->flags), build->unit->folder, &inputs, &build->arena);
    for (const char *const *input = words_of(&inputs); *input; input++)
        if (file_is_regular(*input)) manifest_add_file(manifest, *input);
    Buffer rule = {0};
    read_source(workshop_path(workshop, DEPENDENCY_FILE), &rule);
    manifest_add_make_rule(manifest, buffer_view(&rule), build->unit->folder,
                           &build->search_folders);
    manifest->failed |= rule.failed || inputs.failed;
    buffer_deinit(&rule);
    words_deinit(&inputs);
}

/* A failed compile lists no dependencies, but the files that it complains of are worth watching. */
static void watch_culprits(Build *build, Str complaints) {
    uint32_t number, column;
    for (Str line, file; str_next_line(&complaints, &line);) {
        line = str_trim_left(line);
        str_consume(&line, "--> ");
        const char *path = take_source_position(&line, &file, &number, &column)
                               ? build_source_path(build, file)
                               : NULL;
        if (path && file_is_regular(path)) watch_file(build->request->project->watch, path);
    }
}

static bool make(Artifact *artifact, Build *build, Product product, const char *subject, Digest key,
                 Error *error) {
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    Workshop workshop = {.build = build, .subject = subject, .parts = artifact->fresh};
    if (!temporary_folder_init(&workshop.folder, error)) return false;
    bool made = build->toolchain->makers[product](&workshop, error);
    if (made) write_manifest(&workshop);
    else watch_culprits(build, buffer_view(&workshop.complaints));
    temporary_folder_deinit(&workshop.folder);
    buffer_deinit(&workshop.printed);
    buffer_deinit(&workshop.complaints);
    if (!made) return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (artifact->fresh[part].failed || build->arena.failed) return FAIL_NO_MEMORY(error);
        artifact->parts[part] = buffer_view(&artifact->fresh[part]);
    }
    store(artifact, build, key, started);
    return true;
}

/* Sets whether an artifact is being made, and returns whether it was. */
static bool set_running(Project *project, Digest key, bool running) {
    pthread_mutex_lock(&project->lock);
    MapValue *slot = map_insert(&project->running, key.low, NULL);
    bool was_running = slot && slot->number;
    if (slot) slot->number = running;
    pthread_mutex_unlock(&project->lock);
    return was_running;
}

bool artifact_init(Artifact *artifact, Build *build, Product product, const char *subject,
                   Error *error) {
    *artifact = (Artifact){0};
    Project *project = build->request->project;
    Digest key = key_of(build, product, subject);
    /* If another thread is making the same thing, its result will be in the cache. */
    while (set_running(project, key, true)) {
        if (!task_continue(build->request->task, error)) return false;
        usleep(WAIT_MICROSECONDS);
    }
    artifact->is_ready =
        load(artifact, build, key) || make(artifact, build, product, subject, key, error);
    set_running(project, key, false);
    if (!artifact->is_ready) artifact_deinit(artifact);
    return artifact->is_ready;
}

void artifact_deinit(Artifact *artifact) {
    cache_entry_deinit(&artifact->entry);
    for (Part part = 0; part < PART_COUNT; part++) buffer_deinit(&artifact->fresh[part]);
    *artifact = (Artifact){0};
}

const char *workshop_flag(Workshop *workshop, const char *prefix, const char *name) {
    const char *flag =
        arena_printf(&workshop->build->arena, "%s%s/%s", prefix, workshop->folder.path, name);
    return flag ? flag : "";
}

const char *workshop_path(Workshop *workshop, const char *name) {
    return workshop_flag(workshop, "", name);
}

static void show_progress(void *context) {
    const Build *build = context;
    request_progress(build->request, build->unit);
}

bool workshop_run(Workshop *workshop, const char *const *command, Error *error) {
    Build *build = workshop->build;
    /* Whatever a killed compiler leaves goes with our folder, and its messages are in English. */
    Process process = {
        .arguments = command,
        .folder = build->unit->folder,
        .environment =
            WORDS(workshop_flag(workshop, "TMPDIR=", ""), "LC_ALL=C.UTF-8", "LANGUAGE",
                  "CCACHE_DISABLE=1", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "RUSTC_ICE=0"),
        .on_tick = show_progress,
        .context = build,
    };
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    ProcessResult result;
    bool succeeded = program_run(process, &result, build->request, error);
    buffer_deinit(&workshop->printed);
    buffer_deinit(&workshop->complaints);
    workshop->printed = result.out;
    workshop->complaints = result.err;
    return succeeded;
}

bool workshop_run_compiler(Workshop *workshop, const char *const *more, Error *error) {
    Words command = {0};
    words_add(&command, workshop->build->compiler.name);
    words_add_all(&command, words_of(&workshop->build->flags));
    words_add_all(&command, more);
    bool succeeded =
        command.failed ? FAIL_NO_MEMORY(error) : workshop_run(workshop, words_of(&command), error);
    words_deinit(&command);
    return succeeded;
}

bool workshop_keep(Workshop *workshop, Part part, const char *name, Error *error) {
    const char *path = workshop_path(workshop, name);
    if (!file_is_regular(path))
        return FAIL(error, STRATA_TOOL_FAILED, "%s wrote no output",
                    workshop->build->compiler.name);
    workshop->parts[part].size = 0;
    return file_read(path, MAX_PART_SIZE, &workshop->parts[part], error);
}

void workshop_keep_text(Workshop *workshop, Part part, Buffer *text) {
    buffer_deinit(&workshop->parts[part]);
    workshop->parts[part] = *text;
    *text = (Buffer){0};
}
