#include "inputs/toolchains/build/compilation.h"

#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/toolchain.h"

#define MAX_PART_SIZE (2 * GIB)

static void write_manifest(Compilation *compilation) {
    Build *build = compilation->build;
    Buffer *manifest = &compilation->parts[PART_MANIFEST];
    manifest_add_file(manifest, build->unit->file);
    Words inputs = {0};
    flags_hidden_inputs(words_of(&build->flags), build->unit->folder, &inputs, &build->arena);
    for (const char *const *input = words_of(&inputs); *input; input++)
        if (file_is_regular(*input)) manifest_add_file(manifest, *input);
    Buffer rule = {0};
    read_source(compilation_path(compilation, DEPENDENCY_FILE), &rule);
    manifest_add_make_rule(manifest, buffer_view(&rule), build->unit->folder,
                           &build->search_folders);
    manifest->failed |= rule.failed || inputs.failed;
    buffer_deinit(&rule);
    words_deinit(&inputs);
}

/* A failed compile lists no dependencies, but the files that it complains of are worth watching. */
static void watch_files_in_errors(Build *build, Str complaints) {
    for (Str line; str_next_line(&complaints, &line);) {
        line = str_trim_left(line);
        str_consume(&line, "--> ");
        PrintedLocation at;
        const char *path =
            printed_location_take(&line, &at) ? build_source_path(build, at.file) : NULL;
        if (path && file_is_regular(path)) watch_file(build->request->session->watch, path);
    }
}

bool compilation_make(Build *build, Product product, const char *subject, Buffer *parts,
                      Error *error) {
    Compilation compilation = {.build = build, .subject = subject, .parts = parts};
    if (!temporary_folder_init(&compilation.folder, error)) return false;
    bool made = build->toolchain->makers[product](&compilation, error);
    if (made) write_manifest(&compilation);
    else watch_files_in_errors(build, buffer_view(&compilation.complaints));
    temporary_folder_deinit(&compilation.folder);
    buffer_deinit(&compilation.printed);
    buffer_deinit(&compilation.complaints);
    for (ArtifactPart part = 0; part < PART_COUNT; part++)
        build->arena.failed |= parts[part].failed;
    return build_conclude(build, made, error);
}

const char *compilation_flag(Compilation *compilation, const char *prefix, const char *name) {
    const char *flag =
        arena_printf(&compilation->build->arena, "%s%s/%s", prefix, compilation->folder.path, name);
    return flag ? flag : "";
}

const char *compilation_path(Compilation *compilation, const char *name) {
    return compilation_flag(compilation, "", name);
}

static void show_progress(void *context) {
    const Build *build = context;
    request_progress(build->request, build->unit);
}

bool compilation_run(Compilation *compilation, const char *const *command, Error *error) {
    Build *build = compilation->build;
    /* TMPDIR is our folder, so that what a killed compiler leaves is removed with it. The locale
     * keeps its messages in English, since some are read. */
    Process process = {
        .arguments = command,
        .folder = build->unit->folder,
        .environment =
            WORDS(compilation_flag(compilation, "TMPDIR=", ""), "LC_ALL=C.UTF-8", "LANGUAGE",
                  "CCACHE_DISABLE=1", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "RUSTC_ICE=0"),
        .on_tick = show_progress,
        .context = build,
    };
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    ProcessResult result;
    bool succeeded = program_run(process, &result, build->request, error);
    buffer_deinit(&compilation->printed);
    buffer_deinit(&compilation->complaints);
    compilation->printed = result.out;
    compilation->complaints = result.err;
    return succeeded;
}

bool compilation_run_compiler(Compilation *compilation, const char *const *more, Error *error) {
    Words command = {0};
    words_add(&command, compilation->build->compiler.name);
    words_add_all(&command, words_of(&compilation->build->flags));
    words_add_all(&command, more);
    bool succeeded = command.failed ? FAIL_NO_MEMORY(error)
                                    : compilation_run(compilation, words_of(&command), error);
    words_deinit(&command);
    return succeeded;
}

bool compilation_keep(Compilation *compilation, ArtifactPart part, const char *name, Error *error) {
    const char *path = compilation_path(compilation, name);
    if (!file_is_regular(path))
        return FAIL(error, STRATA_TOOL_FAILED, "%s wrote no output",
                    compilation->build->compiler.name);
    compilation->parts[part].size = 0;
    return file_read(path, MAX_PART_SIZE, &compilation->parts[part], error);
}

void compilation_keep_text(Compilation *compilation, ArtifactPart part, Buffer *text) {
    buffer_deinit(&compilation->parts[part]);
    compilation->parts[part] = *text;
    *text = (Buffer){0};
}
