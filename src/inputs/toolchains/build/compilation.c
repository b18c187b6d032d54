#include "inputs/toolchains/build/compilation.h"

#include "base/text/path.h"
#include "inputs/toolchains/build/hidden_inputs.h"
#include "inputs/toolchains/toolchain.h"

#define MAX_PART_SIZE (2 * GIB)

static void write_manifest(Compilation *compilation) {
    Build *build = compilation->build;
    Buffer *manifest = &compilation->parts[PART_MANIFEST];
    manifest_add_file(manifest, build->unit->file);
    manifest_add_hidden_inputs(manifest, words_of(&build->flags), build->unit->folder,
                               &build->arena);
    Buffer rule = {0};
    read_source(compilation_path(compilation, DEPENDENCY_FILE), &rule);
    manifest_add_make_rule(manifest, buffer_view(&rule), build->unit->folder,
                           &build->search_folders);
    manifest->failed |= rule.failed;
    buffer_deinit(&rule);
}

static void watch_in_folder(Build *build, Str folder, Str name) {
    const char *path = path_is_absolute(name) ? arena_text(&build->arena, name)
                                              : arena_printf(&build->arena, "%.*s/%.*s",
                                                             STR_ARG(folder), STR_ARG(name));
    if (path) watch_file(build->request->session->watch, path);
}

/* Watches each place where the header that a message misses may appear. `includer` may be NULL.
 *
 *     fatal error: a.h: No such file or directory         fatal error: 'a.h' file not found */
static void watch_missing_header(Build *build, Str message, const char *includer) {
    message = str_skip(message, str_find(message, STR("fatal error: ")));
    if (!str_consume(&message, "fatal error: ")) return;
    Str name = str_consume(&message, "'") ? str_cut(&message, '\'') : str_cut(&message, ':');
    if (message.size == 0) return;
    watch_in_folder(build, includer ? path_folder(str_of(includer)) : str_of(build->unit->folder),
                    name);
    for (const char *const *folder = words_of(&build->search_folders); *folder; folder++)
        watch_in_folder(build, str_of(*folder), name);
}

/* A failed compile has no manifest, yet the mend may be in any file that it read or missed. */
static void watch_failed_compile(Compilation *compilation) {
    Build *build = compilation->build;
    Words files = {0};
    make_rule_read_file(compilation_path(compilation, DEPENDENCY_FILE), build->unit->folder, &files,
                        &build->arena);
    for (Str rest = buffer_view(&compilation->complaints), line; str_next_line(&rest, &line);) {
        line = str_trim_left(line);
        str_consume(&line, "--> ");
        PrintedLocation at;
        const char *path =
            printed_location_take(&line, &at) ? build_source_path(build, at.file) : NULL;
        if (path && file_is_regular(path)) words_add(&files, path);
        watch_missing_header(build, line, path);
    }
    for (const char *const *path = words_of(&files); *path; path++)
        watch_file(build->request->session->watch, *path);
    build->arena.failed |= files.failed;
    words_deinit(&files);
}

bool compilation_make(Build *build, Product product, const char *subject, Buffer *parts,
                      Error *error) {
    Compilation compilation = {.build = build, .subject = subject, .parts = parts};
    if (!temporary_folder_init(&compilation.folder, error)) return false;
    bool made = build->toolchain->makers[product](&compilation, error);
    if (made) write_manifest(&compilation);
    else watch_failed_compile(&compilation);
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
    const BuildRequest *request = build->request;
    task_progress(request->task, build->activity ? build->activity : build->unit->name,
                  request->units_done, request->units_wanted);
}

bool compilation_run(Compilation *compilation, const char *const *command, Error *error) {
    Build *build = compilation->build;
    Words environment = {0};
    if (compilation->working_folder)
        words_add(&environment, arena_printf(&build->arena, "PWD=%s", compilation->working_folder));
    program_environment(build->unit, &environment);
    if (compilation->setting) words_add(&environment, compilation->setting);
    /* TMPDIR is our folder, so that what a killed compiler leaves is removed with it. */
    words_add(&environment, compilation_flag(compilation, "TMPDIR=", ""));
    Process process = {
        .arguments = command,
        .folder = build->unit->folder,
        .environment = words_of(&environment),
        .on_tick = show_progress,
        .context = build,
    };
    ProcessResult result = {0};
    bool succeeded = build->arena.failed || environment.failed
                         ? FAIL_NO_MEMORY(error)
                         : program_run(process, &result, build->request, error);
    words_deinit(&environment);
    buffer_deinit(&compilation->printed);
    buffer_deinit(&compilation->complaints);
    compilation->printed = result.out;
    compilation->complaints = result.err;
    return succeeded;
}

bool compilation_run_compiler(Compilation *compilation, const char *const *more, Error *error) {
    Build *build = compilation->build;
    Words flags = {0}, command = {0};
    words_add_all(&flags, words_of(&build->flags));
    words_add_all(&flags, more);
    compiler_command(&build->compiler, words_of(&flags), &command, &build->arena);
    command.failed |= flags.failed;
    words_deinit(&flags);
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

void compilation_note(Compilation *compilation, const char *note) {
    Buffer *notes = &compilation->parts[PART_NOTES];
    if (note && !str_contains(buffer_view(notes), note)) buffer_printf(notes, "%s\n", note);
}

void compilation_keep_text(Compilation *compilation, ArtifactPart part, Buffer *text) {
    buffer_deinit(&compilation->parts[part]);
    compilation->parts[part] = *text;
    *text = (Buffer){0};
}
