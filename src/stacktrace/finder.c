#include "stacktrace/finder.h"

#include "base/path.h"
#include "symbolize/by_name.h"

#include <fts.h>
#include <glob.h>

typedef struct NamedFile {
    const char *path;
    struct NamedFile *next;
} NamedFile;

/* The name that a file and its debug file share. Linux writes a module's dashes as underscores. */
static Str match_name(Arena *arena, Str path) {
    Str name = path_name(path);
    if (str_ends_with(name, ".debug")) name.size -= strlen(".debug");
    char *copy = arena_text(arena, name);
    if (!copy) return (Str){0};
    for (char *c = copy; str_ends_with(name, ".ko") && (c = strchr(c, '-'));) *c = '_';
    return (Str){copy, name.size};
}

static void add_named_file(ModuleFinder *finder, const char *path) {
    NamedFile *file = arena_new(&finder->arena, NamedFile, 1);
    const char *copy = arena_text(&finder->arena, str_of(path));
    MapValue *slot =
        str_map_insert(&finder->files_in_folders, match_name(&finder->arena, str_of(path)), NULL);
    if (!slot) finder->arena.failed = true;
    if (!slot || !file || !copy) return;
    *file = (NamedFile){copy, slot->pointer};
    slot->pointer = file;
}

static bool add_folder(ModuleFinder *finder, const char *folder, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk) return FAIL_ERRNO(error, folder);
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            add_named_file(finder, entry->fts_path);
    fts_close(walk);
    return true;
}

static bool add_binary(ModuleFinder *finder, const char *path, Error *error) {
    if (file_is_folder(path)) return add_folder(finder, path, error);
    Module *module = symbolizer_module(finder->symbolizer, path, error);
    return module && (array_push(&finder->binaries, module) || FAIL_NO_MEMORY(error));
}

bool finder_init(ModuleFinder *finder, strata_symbolizer *symbolizer,
                 const strata_tracer_options *options, Error *error) {
    *finder = (ModuleFinder){.symbolizer = symbolizer};
    if (options->sysroot && !file_is_folder(options->sysroot))
        return FAIL(error, STRATA_BAD_INPUT, "%s: the sysroot is not a folder", options->sysroot);
    Str sysroot = str_of(options->sysroot);
    while (str_ends_with(sysroot, "/")) sysroot.size--;
    finder->sysroot = arena_text(&finder->arena, sysroot);
    for (const char *const *path = options->binaries; path && *path; path++)
        if (!add_binary(finder, *path, error)) return false;
    if (!mappings_read(&finder->mappings, str_of(options->maps), &finder->arena) ||
        finder->arena.failed)
        return FAIL_NO_MEMORY(error);
    return !options->maps || finder->mappings.count ||
           FAIL(error, STRATA_BAD_INPUT, "the memory map has no line like those of /proc/PID/maps");
}

void finder_deinit(ModuleFinder *finder) {
    array_deinit(&finder->binaries);
    array_deinit(&finder->mappings);
    str_map_deinit(&finder->files_in_folders);
    str_map_deinit(&finder->notes);
    str_map_deinit(&finder->found);
    buffer_deinit(&finder->key);
    arena_deinit(&finder->arena);
}

/* The value kept under `key`, which starts as `size` zeroes. NULL when memory runs out. */
static void *remember(ModuleFinder *finder, StrMap *map, Str key, size_t size) {
    const MapValue *known = str_map_find(map, key);
    if (known) return known->pointer;
    void *value = arena_allocate_zeroed(&finder->arena, 1, size, _Alignof(max_align_t));
    key = arena_str(&finder->arena, key);
    MapValue *slot = value && key.data ? str_map_insert(map, key, NULL) : NULL;
    if (!slot) finder->arena.failed = true;
    return slot ? (slot->pointer = value) : NULL;
}

void finder_note(ModuleFinder *finder, ModuleNote note) {
    ModuleNote *kept = remember(finder, &finder->notes, path_name(note.path), sizeof *kept);
    if (!kept) return;
    if (path_is_absolute(note.path) && !str_equal(note.path, kept->path))
        kept->path = arena_str(&finder->arena, note.path);
    if (note.build_id.size && !str_equal(note.build_id, kept->build_id))
        kept->build_id = arena_str(&finder->arena, note.build_id);
}

/* The search for one module's file. Files are offered from the likeliest place to the least likely,
 * and the first that fits is kept. */
typedef struct {
    ModuleFinder *finder;
    Str path, build_id;
    Str name; /* as match_name gives it */
    FoundModule finding;
    Arena scratch;
} FileSearch;

static const char *path_of(const Module *module) {
    return module_binary(module)->path;
}

static void offer_module(FileSearch *search, Module *module) {
    FoundModule *finding = &search->finding;
    if (finding->module || !module) return;
    if (module_fits_build_id(module, search->build_id)) *finding = (FoundModule){.module = module};
    else if (!finding->problem)
        finding->problem =
            arena_printf(&search->finder->arena,
                         "%s: refused: it is from another build than the log's, whose ID is %.*s",
                         path_of(module), STR_ARG(search->build_id));
}

static void offer_path(FileSearch *search, const char *path) {
    if (search->finding.module || !path || !file_is_regular(path)) return;
    Error error = {0};
    Module *module = symbolizer_module(search->finder->symbolizer, path, &error);
    if (!module && !search->finding.problem)
        search->finding.problem = arena_text(&search->finder->arena, str_of(error.message));
    strata_error_clear(&error);
    offer_module(search, module);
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

/* Offers files that have the module's name. With no build ID to tell them apart, only the one whose
 * path is most like the log's is offered. */
static void offer_namesakes(FileSearch *search, const NamedFile *files) {
    const NamedFile *best = NULL;
    const NamedFile *rival = NULL;
    for (const NamedFile *file = files; file; file = file->next) {
        if (search->build_id.size) offer_path(search, file->path);
        int order = best ? COMPARE(shared_ending(str_of(file->path), search->path),
                                   shared_ending(str_of(best->path), search->path))
                         : 1;
        if (order > 0) best = file, rival = NULL;
        if (order == 0 &&
            !str_equal(path_folder(str_of(file->path)), path_folder(str_of(best->path))))
            rival = file;
    }
    if (!best || search->build_id.size || search->finding.module) return;
    if (!rival) offer_path(search, best->path);
    else
        search->finding.problem =
            arena_printf(&search->finder->arena, "%.*s: may be %s or %s; name it with --binary",
                         STR_ARG(search->path), best->path, rival->path);
}

static void offer_given_files(FileSearch *search) {
    const ModuleFinder *finder = search->finder;
    for (size_t i = 0; i < finder->binaries.count; i++) {
        Module *module = finder->binaries.items[i];
        bool is_same_build = search->build_id.size && module_binary(module)->build_id.size &&
                             module_fits_build_id(module, search->build_id);
        if (is_same_build ||
            str_equal(match_name(&search->scratch, str_of(path_of(module))), search->name))
            offer_module(search, module);
    }
    const MapValue *files = str_map_find(&finder->files_in_folders, search->name);
    if (files) offer_namesakes(search, files->pointer);
    /* The kernel's file may be called anything. */
    for (size_t i = 0; str_is(search->name, KERNEL_NAME) && i < finder->binaries.count; i++)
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
    for (size_t i = 0; i < COUNT_OF(folders) && !search->finding.module; i++) {
        Buffer pattern = {0};
        append_literal(&pattern, str_of(search->finder->sysroot));
        buffer_puts(&pattern, folders[i]);
        append_literal(&pattern, search->path);
        glob_t found = {0};
        NamedFile *files = glob(buffer_text(&pattern), 0, NULL, &found) == 0
                               ? arena_new(&search->scratch, NamedFile, found.gl_pathc)
                               : NULL;
        for (size_t j = 0; files && j < found.gl_pathc; j++)
            files[j] =
                (NamedFile){found.gl_pathv[j], j + 1 < found.gl_pathc ? &files[j + 1] : NULL};
        offer_namesakes(search, files);
        search->scratch.failed |= pattern.failed;
        globfree(&found);
        buffer_deinit(&pattern);
        if (files && !search->build_id.size) break;
    }
}

/* For a log that gives a file's name and not its folder. */
static void offer_files_by_name(FileSearch *search) {
    const ModuleFinder *finder = search->finder;
    for (size_t i = 0; i < finder->mappings.count; i++) {
        Str path = str_of(finder->mappings.items[i].path);
        if (str_equal(path_name(path), search->path)) offer_logged_path(search, path);
    }
    for (size_t i = 0; i < finder->binaries.count; i++) {
        Str folder = path_folder(str_of(path_of(finder->binaries.items[i])));
        offer_path(search, path_join(&search->scratch, folder, search->path));
    }
    offer_logged_path(search, search->path);
    offer_system_files(search);
}

static FoundModule search_everywhere(ModuleFinder *finder, Str path, Str build_id) {
    FileSearch search = {finder, path, .build_id = build_id};
    search.name = match_name(&search.scratch, path);
    offer_given_files(&search);
    if (str_contains(path, "/")) offer_logged_path(&search, path);
    else offer_files_by_name(&search);
    if (!search.finding.module && build_id.size)
        offer_module(&search, symbolizer_module_of_build(finder->symbolizer, build_id));
    if (!search.finding.module && !search.finding.problem)
        search.finding.problem = arena_printf(
            &finder->arena, "%.*s: was not found; say where it is with --binary%s", STR_ARG(path),
            path_is_absolute(path) && !*finder->sysroot ? " or --sysroot" : "");
    finder->arena.failed |= search.scratch.failed;
    arena_deinit(&search.scratch);
    return search.finding;
}

FoundModule finder_find(ModuleFinder *finder, Str name, Str build_id) {
    const MapValue *noted = str_map_find(&finder->notes, name);
    if (noted) {
        const ModuleNote *note = noted->pointer;
        if (note->path.size) name = note->path;
        if (!build_id.size) build_id = note->build_id;
    }
    finder->key.size = 0;
    buffer_printf(&finder->key, "%.*s %.*s", STR_ARG(build_id), STR_ARG(name));
    finder->arena.failed |= finder->key.failed;
    FoundModule *finding =
        remember(finder, &finder->found, buffer_view(&finder->key), sizeof *finding);
    if (finding && !finding->module && !finding->problem)
        *finding = search_everywhere(finder, name, build_id);
    return finder->arena.failed || !finding ? (FoundModule){.problem = "out of memory"} : *finding;
}

FoundModule finder_find_in_kernel(ModuleFinder *finder, Str name, Str build_id) {
    if (str_is(name, KERNEL_NAME)) return finder_find(finder, name, build_id);
    Buffer file = {0};
    buffer_printf(&file, "%.*s.ko", STR_ARG(name));
    finder->arena.failed |= file.failed;
    FoundModule finding = finder_find(finder, buffer_view(&file), build_id);
    buffer_deinit(&file);
    return finding;
}
