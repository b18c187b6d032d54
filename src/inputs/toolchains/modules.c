/* gcc always writes the interface of a module that it compiles, and a mapper file tells it where
 * each module is. Ours has a link to each of the project's. gcc reads through a link, but replaces
 * one when it writes. */
#include "inputs/toolchains/modules.h"

#include "base/text/path.h"

#include <dirent.h>
#include <unistd.h>

#define MAPPER_FILE "modules.map"
/* Where gcc keeps interfaces if it has no mapper. */
#define DEFAULT_REPOSITORY "gcm.cache"
#define MAX_REPOSITORY_DEPTH 32
/* The first clang that has -fmodule-output. */
#define MODULE_OUTPUT_VERSION 16

typedef struct {
    Compilation *compilation;
    Arena *arena;
    Buffer text;
    size_t count;
} ModuleMapper;

/* `interface` is NULL for a module that has not been built. */
static void map_module(ModuleMapper *mapper, Str name, const char *interface) {
    Compilation *compilation = mapper->compilation;
    const char *link =
        arena_printf(mapper->arena, "%s/module%zu.gcm", compilation->folder.path, mapper->count++);
    if (!link) return;
    buffer_printf(&mapper->text, "%.*s %s\n", STR_ARG(name), link);
    unlink(link);
    if (interface && symlink(interface, link) == 0)
        manifest_add_optional_file(&compilation->parts[PART_MANIFEST], interface);
}

/* line: "$root" FOLDER | MODULE FILE */
static void map_listed(ModuleMapper *mapper, const char *path, Str folder) {
    Buffer text = {0};
    read_source(path, &text);
    Str root = folder;
    for (Str rest = buffer_view(&text), line; str_next_line(&rest, &line);) {
        line = str_trim(line);
        Str name = str_take(line, MIN(str_find_char(line, ' '), str_find_char(line, '\t')));
        Str file = str_trim(str_skip(line, name.size));
        if (str_is(name, "$root")) root = str_of(path_join(mapper->arena, folder, file));
        else if (file.size) map_module(mapper, name, path_join(mapper->arena, root, file));
    }
    mapper->text.failed |= text.failed;
    buffer_deinit(&text);
}

/* The partition a:b is in a-b.gcm, the header /x/y.h in x/y.h.gcm, and ./y.h in ,/y.h.gcm. */
static Str module_of_file(ModuleMapper *mapper, Str file) {
    file.size -= strlen(".gcm");
    bool is_header = str_contains(file, "/");
    bool is_absolute = is_header && file.data[0] != ',';
    char *name = arena_printf(mapper->arena, "%s%.*s", is_absolute ? "/" : "", STR_ARG(file));
    for (char *c = name; c && *c; c++) {
        if (!is_header && *c == '-') *c = ':';
        if (is_header && *c == ',') *c = '.';
    }
    return str_of(name);
}

static void map_repository(ModuleMapper *mapper, const char *folder, Str root, unsigned depth) {
    DIR *stream = folder && depth < MAX_REPOSITORY_DEPTH ? opendir(folder) : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        Str name = str_of(entry->d_name);
        const char *path = path_join(mapper->arena, str_of(folder), name);
        if (!path || word_matches(name, ". ..")) continue;
        if (!str_ends_with(name, ".gcm")) map_repository(mapper, path, root, depth + 1);
        else map_module(mapper, module_of_file(mapper, path_from_folder(str_of(path), root)), path);
    }
    if (stream) closedir(stream);
}

/* The unit's own module needs a place even if it has never been built. The first mapping counts. */
static void map_declared(ModuleMapper *mapper, const char *source) {
    Buffer text = {0};
    read_source(source, &text);
    for (Str rest = str_skip_bom(buffer_view(&text)), line; str_next_line(&rest, &line);) {
        line = str_trim_left(line);
        if (str_consume(&line, "export ")) line = str_trim_left(line);
        if (!str_consume(&line, "module ") || !str_contains(line, ";")) continue;
        Str name = str_trim(str_cut(&line, ';'));
        if (name.size) map_module(mapper, name, NULL);
    }
    mapper->text.failed |= text.failed;
    buffer_deinit(&text);
}

static bool write_mapper(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    ModuleMapper mapper = {compilation, &build->arena, {0}, 0};
    Str folder = str_of(build->unit->folder);
    Str given = str_of(words_find_last(&build->flags, "-fmodule-mapper=*"));
    str_cut(&given, '=');
    const char *path =
        path_join(&build->arena, folder, given.size ? given : STR(DEFAULT_REPOSITORY));
    if (!path) return FAIL_NO_MEMORY(error);
    if (given.size) map_listed(&mapper, path, folder);
    else map_repository(&mapper, path, str_of(path), 0);
    map_declared(&mapper, build->unit->file);
    bool written = mapper.text.failed ? FAIL_NO_MEMORY(error)
                                      : file_write(compilation_path(compilation, MAPPER_FILE),
                                                   buffer_view(&mapper.text), error);
    buffer_deinit(&mapper.text);
    return written;
}

/* clang knows an interface by its name or its -x, and may write it even if it is not asked to. */
static bool is_clang_interface(const Build *build) {
    return build->compiler.kind == COMPILER_CLANG &&
           build->compiler.major_version >= MODULE_OUTPUT_VERSION &&
           (words_find_last(&build->flags, "c++-module -xc++-module") ||
            word_matches(path_extension(str_of(build->source)), MODULE_EXTENSIONS));
}

bool modules_add_flags(Compilation *compilation, Words *flags, Error *error) {
    const Build *build = compilation->build;
    if (is_clang_interface(build))
        words_add(flags, compilation_flag(compilation, "-fmodule-output=", "unit.pcm"));
    if (!words_find_last(&build->flags, "-fmodules -fmodules-ts")) return true;
    if (build->compiler.kind == COMPILER_CLANG) {
        words_add(flags, compilation_flag(compilation, "-fmodules-cache-path=", "modules"));
        return true;
    }
    words_add(flags, compilation_flag(compilation, "-fmodule-mapper=", MAPPER_FILE));
    return write_mapper(compilation, error);
}
