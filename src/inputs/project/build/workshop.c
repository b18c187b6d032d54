#include "inputs/project/build/workshop.h"

#include "inputs/toolchains/flags.h"
#include "inputs/toolchains/toolchain.h"

#define MAX_PART_SIZE (2 * GIB)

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
    for (Str line; str_next_line(&complaints, &line);) {
        line = str_trim_left(line);
        str_consume(&line, "--> ");
        Citation at;
        const char *path = citation_take(&line, &at) ? build_source_path(build, at.file) : NULL;
        if (path && file_is_regular(path)) watch_file(build->request->project->watch, path);
    }
}

bool workshop_make(Build *build, Product product, const char *subject, Buffer *parts,
                   Error *error) {
    Workshop workshop = {.build = build, .subject = subject, .parts = parts};
    if (!temporary_folder_init(&workshop.folder, error)) return false;
    bool made = build->toolchain->makers[product](&workshop, error);
    if (made) write_manifest(&workshop);
    else watch_culprits(build, buffer_view(&workshop.complaints));
    temporary_folder_deinit(&workshop.folder);
    buffer_deinit(&workshop.printed);
    buffer_deinit(&workshop.complaints);
    for (Part part = 0; part < PART_COUNT; part++) build->arena.failed |= parts[part].failed;
    return build_conclude(build, made, error);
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
