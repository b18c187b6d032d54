#include "stacktrace/files/finder.h"

#include "base/text/path.h"
#include "object/slices.h"
#include "stacktrace/files/search.h"

static bool add_binary(ModuleFinder *finder, const char *path, Error *error) {
    /* A universal file is like a folder of its slices. */
    const char **slices = object_slice_paths(path, &finder->arena);
    if (file_is_folder(path) || (slices && slices[0] && slices[1]))
        return folders_add(&finder->folders, path, &finder->arena, error);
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
    array_deinit(&finder->images);
    folders_deinit(&finder->folders);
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

static void keep_text(ModuleFinder *finder, Str *kept, Str text) {
    if (!str_equal(text, *kept)) *kept = arena_str(&finder->arena, text);
}

void finder_note(ModuleFinder *finder, ModuleNote note) {
    LoggedModule noted = note.module;
    LoggedModule *kept = remember(finder, &finder->notes, path_name(noted.path), sizeof *kept);
    if (!kept) return;
    if (path_is_absolute(noted.path)) {
        keep_text(finder, &kept->path, noted.path);
        kept->is_deleted = noted.is_deleted;
    }
    if (noted.build.digits.size) {
        keep_text(finder, &kept->build.digits, noted.build.digits);
        kept->build.is_breakpad_id = noted.build.is_breakpad_id;
    }
    note.module = *kept;
    if (note.end && kept->path.size) finder->arena.failed |= !array_push(&finder->images, note);
}

const ModuleNote *finder_image_at(const ModuleFinder *finder, uint64_t address) {
    for (size_t i = 0; i < finder->images.count; i++) {
        const ModuleNote *image = &finder->images.items[i];
        if (image->start <= address && address <= image->end) return image;
    }
    return NULL;
}

/* Adds what earlier lines said of the module. */
static LoggedModule with_note(const ModuleFinder *finder, LoggedModule logged) {
    const MapValue *noted = str_map_find(&finder->notes, path_name(logged.path));
    const LoggedModule *note = noted ? noted->pointer : NULL;
    bool has_folder = str_contains(logged.path, "/");
    if (!note || (has_folder && note->path.size && !str_equal(note->path, logged.path)))
        return logged;
    if (note->path.size) logged.path = note->path;
    if (!logged.build.digits.size) logged.build = note->build;
    logged.is_deleted |= note->is_deleted;
    return logged;
}

/* The result kept under the finder's key. It is zeroed if there is none yet. */
static FoundModule *remember_found(ModuleFinder *finder) {
    finder->arena.failed |= finder->key.failed;
    return remember(finder, &finder->found, buffer_view(&finder->key), sizeof(FoundModule));
}

static FoundModule unless_out_of_memory(const ModuleFinder *finder, const FoundModule *found) {
    return finder->arena.failed || !found ? (FoundModule){.problem = "out of memory"} : *found;
}

FoundModule finder_find(ModuleFinder *finder, LoggedModule logged) {
    /* Any word may be such a name, so none is remembered unless there are files to match. */
    if (logged.lacks_extension && !finder->binaries.count && !finder->folders.files.count)
        return (FoundModule){0};
    logged = with_note(finder, logged);
    finder->key.size = 0;
    buffer_printf(&finder->key, "%d%d%.*s %.*s %.*s", logged.is_deleted, logged.lacks_extension,
                  STR_ARG(logged.build.digits), STR_ARG(logged.architecture), STR_ARG(logged.path));
    FoundModule *found = remember_found(finder);
    if (found && !found->module && !found->problem) *found = search_for_module(finder, logged);
    return unless_out_of_memory(finder, found);
}

FoundModule finder_find_in_kernel(ModuleFinder *finder, LoggedModule logged) {
    if (str_is(logged.path, KERNEL_NAME)) return finder_find(finder, logged);
    Buffer file = {0};
    buffer_printf(&file, "%.*s.ko", STR_ARG(logged.path));
    finder->arena.failed |= file.failed;
    logged.path = buffer_view(&file);
    FoundModule found = finder_find(finder, logged);
    buffer_deinit(&file);
    return found;
}

FoundModule finder_find_given(ModuleFinder *finder, size_t index) {
    finder->key.size = 0;
    buffer_printf(&finder->key, "#%zu", index);
    FoundModule *found = remember_found(finder);
    if (found && !found->module)
        *found = search_for_best_copy(finder, finder->binaries.items[index]);
    return unless_out_of_memory(finder, found);
}
