/* Files are offered from the likeliest place to the least likely. The first that fits settles which
 * build is meant, and a later one replaces it only if it is that build with more information. */
#include "stacktrace/files/search.h"

#include "base/text/path.h"
#include "base/text/word_set.h"
#include "object/slices.h"
#include "stacktrace/files/builds.h"
#include "stacktrace/formats/scan.h"
#include "symbolize/by_name.h"

#include <glob.h>

typedef struct {
    ModuleFinder *finder;
    LoggedModule logged;
    Str name; /* as module_match_name gives it */
    FoundModule found;
    bool is_confirmed; /* by the log's build ID */
    Arena scratch;
} FileSearch;

static const char *path_of(const Module *module) {
    return module_binary(module)->path;
}

static bool has_instructions(const ObjectFile *file) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].is_code && file->sections[i].bytes.size) return true;
    return false;
}

/* Lines count for more than names, and names for more than instructions. */
static int information_in(const Module *module) {
    const ObjectFile *file = module_binary(module);
    bool has_lines = module_has_debug_info(module);
    return 4 * has_lines + 2 * (has_lines || file->symbols.count) + has_instructions(file);
}

static bool says_more(const Module *module, const Module *other) {
    int order = COMPARE(information_in(module), information_in(other));
    return order ? order > 0 : module_debug_size(module) > module_debug_size(other);
}

/* Whether a file with this ID is certainly the build that is sought. */
static bool is_wanted_build(const FileSearch *search, Str id) {
    if (search->logged.build.digits.size)
        return match_build(id, search->logged.build) == BUILD_SAME;
    const Module *found = search->found.module;
    return found && id.size && str_equal(id, module_binary(found)->build_id);
}

/* Whether to go on to places that take longer to search. */
static bool wants_more(const FileSearch *search) {
    const Module *module = search->found.module;
    return !module || !module_has_debug_info(module) ||
           (search->logged.build.digits.size && !search->is_confirmed);
}

static void offer_module(FileSearch *search, Module *module) {
    if (!module) return;
    FoundModule *found = &search->found;
    const ObjectFile *file = module_binary(module);
    BuildMatch match = match_build(file->build_id, search->logged.build);
    if (match == BUILD_DIFFERS) {
        if (found->module || found->problem) return;
        found->problem =
            arena_printf(&search->finder->arena,
                         "%s: refused: it is from another build than the log's, whose ID is %.*s",
                         file->path, STR_ARG(search->logged.build.digits));
    } else if (!found->module || (match == BUILD_SAME && !search->is_confirmed)) {
        *found = (FoundModule){module, .code = file};
        search->is_confirmed = match == BUILD_SAME;
    } else if (is_wanted_build(search, file->build_id)) {
        if (says_more(module, found->module)) found->module = module;
        if (!has_instructions(found->code)) found->code = file;
    }
}

static void offer_file(FileSearch *search, const char *path) {
    Error error = {0};
    Module *module = symbolizer_module(search->finder->symbolizer, path, &error);
    if (!module && !search->found.module && !search->found.problem)
        search->found.problem = arena_text(&search->finder->arena, str_of(error.message));
    strata_error_clear(&error);
    offer_module(search, module);
}

/* A universal file's slice is chosen by the log's UUID or architecture, and never guessed. */
static void offer_path(FileSearch *search, const char *path) {
    if (!path || !file_is_regular(path)) return;
    LoggedModule logged = search->logged;
    const char **slices = object_slice_paths(path, &search->scratch);
    if (!slices || !slices[0] || !slices[1] ||
        (!logged.build.digits.size && !logged.architecture.size)) {
        offer_file(search, path);
        return;
    }
    for (; *slices; slices++) {
        Str slice = str_of(*slices);
        if (logged.build.digits.size || str_equal(take_architecture(&slice), logged.architecture))
            offer_file(search, *slices);
    }
}

/* Offers the file at the path that the log gives, which is a path on the machine that wrote it. */
static void offer_logged_path(FileSearch *search, Str path) {
    const char *sysroot = search->finder->sysroot;
    const char *slash = *sysroot && !path_is_absolute(path) ? "/" : "";
    offer_path(search, arena_printf(&search->scratch, "%s%s%.*s", sysroot, slash, STR_ARG(path)));
    if (*slash) offer_path(search, arena_text(&search->scratch, path));
}

/* How many of their last folders and names two paths share. */
static size_t shared_ending(Str a, Str b) {
    size_t count = 0;
    for (; a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1]; a.size--, b.size--)
        count += a.data[a.size - 1] == '/';
    return count;
}

/* Whether two files are one module: a program and its debug file, or copies of one build. */
static bool are_copies(FileSearch *search, const char *first, const char *second) {
    if (str_equal(path_folder(str_of(first)), path_folder(str_of(second)))) return true;
    const Module *a = symbolizer_module(search->finder->symbolizer, first, NULL);
    const Module *b = symbolizer_module(search->finder->symbolizer, second, NULL);
    return a && b && module_binary(a)->build_id.size &&
           str_equal(module_binary(a)->build_id, module_binary(b)->build_id);
}

/* Offers files that have the module's name. With no build ID to tell them apart, only those whose
 * paths are most like the log's count, and they must be of one build. */
static void offer_namesakes(FileSearch *search, const NamedFile *files) {
    Str path = search->logged.path;
    const NamedFile *best = NULL, *rival = NULL;
    for (const NamedFile *file = files; file && !search->logged.build.digits.size;
         file = file->next) {
        int order = best ? COMPARE(shared_ending(str_of(file->path), path),
                                   shared_ending(str_of(best->path), path))
                         : 1;
        if (order > 0) best = file, rival = NULL;
        if (order == 0 && !are_copies(search, file->path, best->path)) rival = file;
    }
    if (rival && !search->found.module) {
        search->found.problem =
            arena_printf(&search->finder->arena, "%.*s: may be %s or %s; name it with --binary",
                         STR_ARG(path), best->path, rival->path);
        return;
    }
    if (best) offer_path(search, best->path);
    for (const NamedFile *file = files; file; file = file->next)
        if (!best || search->found.module) offer_path(search, file->path);
}

static void offer_given_namesakes(FileSearch *search, Str name) {
    const ModuleFinder *finder = search->finder;
    for (size_t i = 0; i < finder->binaries.count; i++) {
        Module *module = finder->binaries.items[i];
        if (str_equal(module_match_name(&search->scratch, str_of(path_of(module))), name))
            offer_module(search, module);
    }
    const MapValue *files = str_map_find(&finder->folders.by_name, name);
    if (files) offer_namesakes(search, files->pointer);
}

/* Offers the files given that are the wanted build, whatever they are called. */
static void offer_given_copies(FileSearch *search) {
    ModuleFinder *finder = search->finder;
    if (!search->logged.build.digits.size && !search->found.module) return;
    for (size_t i = 0; i < finder->binaries.count; i++)
        if (is_wanted_build(search, module_binary(finder->binaries.items[i])->build_id))
            offer_module(search, finder->binaries.items[i]);
    if (!wants_more(search)) return;
    folders_read_build_ids(&finder->folders, &finder->arena);
    for (size_t i = 0; i < finder->folders.builds.count; i++)
        if (is_wanted_build(search, finder->folders.builds.items[i].build_id))
            offer_file(search, finder->folders.builds.items[i].path);
}

/* The kernel's file may be called anything. */
static void offer_given_kernels(FileSearch *search) {
    const ModuleFinder *finder = search->finder;
    for (size_t i = 0; i < finder->binaries.count; i++)
        if (!module_binary(finder->binaries.items[i])->is_relocatable)
            offer_module(search, finder->binaries.items[i]);
}

/* Adds text to a pattern for glob(), so that it matches only itself. */
static void append_literal(Buffer *pattern, Str text) {
    for (size_t i = 0; i < text.size; i++) {
        if (strchr("\\*?[{},", text.data[i])) buffer_char(pattern, '\\');
        buffer_char(pattern, text.data[i]);
    }
}

static void offer_system_files(FileSearch *search) {
    /* The first folder that has the name is enough, as the later ones may be links to it. */
    static const char *const folders[] = {
        "/usr/lib/*-linux-*/", "/lib/*-linux-*/", "/usr/lib64/",     "/lib64/",
        "/usr/lib/",           "/lib/",           "/usr/local/lib/", "/usr/local/bin/",
        "/usr/bin/",           "/usr/sbin/",      "/bin/",           "/sbin/"};
    for (size_t i = 0; i < COUNT_OF(folders) && !search->found.module; i++) {
        Buffer pattern = {0};
        append_literal(&pattern, str_of(search->finder->sysroot));
        buffer_puts(&pattern, folders[i]);
        append_literal(&pattern, search->logged.path);
        glob_t found = {0};
        NamedFile *files = glob(buffer_text(&pattern), 0, NULL, &found) == 0
                               ? arena_new(&search->scratch, NamedFile, found.gl_pathc)
                               : NULL;
        for (size_t j = 0; files && j < found.gl_pathc; j++)
            files[j] = (NamedFile){found.gl_pathv[j],
                                   .next = j + 1 < found.gl_pathc ? &files[j + 1] : NULL};
        offer_namesakes(search, files);
        search->scratch.failed |= pattern.failed;
        globfree(&found);
        buffer_deinit(&pattern);
        if (files && !search->logged.build.digits.size) break;
    }
}

/* For a log that gives a file's name and not its folder. */
static void offer_files_by_name(FileSearch *search) {
    const ModuleFinder *finder = search->finder;
    Str name = search->logged.path;
    for (size_t i = 0; i < finder->mappings.count && !search->found.module; i++) {
        Str path = str_of(finder->mappings.items[i].path);
        if (str_equal(path_name(path), name)) offer_logged_path(search, path);
    }
    for (size_t i = 0; i < finder->binaries.count && !search->found.module; i++) {
        Str folder = path_folder(str_of(path_of(finder->binaries.items[i])));
        offer_path(search, path_join(&search->scratch, folder, name));
    }
    if (!search->found.module) offer_logged_path(search, name);
    offer_system_files(search);
}

static void offer_debug_file(FileSearch *search) {
    Buffer digits = {0};
    for (Str rest = search->logged.build.digits; rest.size;)
        buffer_str(&digits, str_cut(&rest, '-'));
    offer_module(search,
                 symbolizer_module_of_build(search->finder->symbolizer, buffer_view(&digits)));
    search->scratch.failed |= digits.failed;
    buffer_deinit(&digits);
}

static void offer_files_of_machine(FileSearch *search) {
    LoggedModule logged = search->logged;
    bool has_id = logged.build.digits.size != 0;
    if ((search->found.module && !(has_id && wants_more(search))) || (logged.is_deleted && !has_id))
        return;
    if (str_contains(logged.path, "/")) offer_logged_path(search, logged.path);
    else offer_files_by_name(search);
    if (!search->found.module && has_id && !logged.build.is_breakpad_id) offer_debug_file(search);
}

static void offer_with_extension(FileSearch *search, Str stem, const char *extension) {
    const char *name = arena_printf(&search->scratch, "%.*s.%s", STR_ARG(stem), extension);
    if (!search->found.module)
        offer_given_namesakes(search, module_match_name(&search->scratch, str_of(name)));
}

/* A PDB will do without its program. */
static void offer_windows_files(FileSearch *search) {
    Str stem = search->name;
    if (search->logged.lacks_extension) {
        offer_with_extension(search, stem, "exe");
        offer_with_extension(search, stem, "dll");
        offer_with_extension(search, stem, "sys");
        offer_with_extension(search, stem, "pdb");
    } else if (is_windows_file(stem)) {
        offer_with_extension(search, str_take(stem, str_find_last_char(stem, '.')), "pdb");
    }
}

static const char *why_not_found(const FileSearch *search) {
    ModuleFinder *finder = search->finder;
    Str path = search->logged.path;
    if (search->logged.is_deleted)
        return arena_printf(&finder->arena,
                            "%.*s: was replaced while it ran; give the old file with --binary",
                            STR_ARG(path));
    return arena_printf(&finder->arena, "%.*s: was not found; say where it is with --binary%s",
                        STR_ARG(path),
                        path_is_absolute(path) && !*finder->sysroot ? " or --sysroot" : "");
}

static bool is_system_path(const char *path) {
    return word_matches(str_of(path), "/usr/* /lib/* /lib32/* /lib64/* /bin/* /sbin/*");
}

static FoundModule finish_search(FileSearch *search) {
    search->found.is_presumed =
        search->found.module && !search->is_confirmed && is_system_path(search->found.code->path);
    if (!search->found.module && !search->found.problem)
        search->found.problem = why_not_found(search);
    search->finder->arena.failed |= search->scratch.failed;
    arena_deinit(&search->scratch);
    return search->found;
}

/* A program may be called just that. But if it has a function of that name, the offset may be from
 * there. */
static void offer_plain_programs(FileSearch *search) {
    if (search->found.module) return;
    offer_given_namesakes(search, search->name);
    Module *module = search->found.module;
    if (module && module_symbol_named(module, SYMBOLS_OF_CODE, search->name, NULL))
        search->found = (FoundModule){0};
}

FoundModule search_for_module(ModuleFinder *finder, LoggedModule logged) {
    FileSearch search = {finder, .logged = logged};
    search.name = module_match_name(&search.scratch, logged.path);
    if (!logged.lacks_extension) offer_given_namesakes(&search, search.name);
    offer_windows_files(&search);
    if (logged.lacks_extension) {
        offer_plain_programs(&search);
        return finish_search(&search);
    }
    offer_given_copies(&search);
    if (!search.found.module && str_is(search.name, KERNEL_NAME)) offer_given_kernels(&search);
    offer_files_of_machine(&search);
    /* Now that a file has told which build it is. */
    if (!logged.build.digits.size) offer_given_copies(&search);
    return finish_search(&search);
}

FoundModule search_for_best_copy(ModuleFinder *finder, Module *module) {
    FileSearch search = {.finder = finder};
    offer_module(&search, module);
    offer_given_copies(&search);
    return finish_search(&search);
}
