#include "profile/finder.h"

#include "base/arena_text.h"
#include "base/text/path.h"

/* perf keeps no more of a build ID than this, and some releases pad a shorter one with zeroes. */
#define PERF_BUILD_ID_DIGITS 40
#define MAX_KERNEL_NOTES_SIZE MIB

void code_finder_deinit(CodeFinder *finder) {
    name_list_deinit(&finder->running_kernel);
    arena_deinit(&finder->arena);
}

static const char *hexadecimal(Arena *arena, Str bytes) {
    Buffer digits = {0};
    for (size_t i = 0; i < bytes.size; i++) buffer_hex(&digits, (uint8_t)bytes.data[i], 2);
    return arena_take_text(arena, &digits);
}

static bool is_recorded_build(CodeFinder *finder, const Module *module, const char *recorded) {
    Str own = str_of(hexadecimal(&finder->arena, module_binary(module)->build_id));
    own = str_take(own, PERF_BUILD_ID_DIGITS);
    return own.size && strncmp(recorded, own.data, own.size) == 0 &&
           recorded[own.size + strspn(recorded + own.size, "0")] == '\0';
}

/* FOLDER/.build-id/ab/cdefENDING, as debug folders and perf's cache are both laid out. */
static const char *by_build_id(CodeFinder *finder, const char *folder, const char *id,
                               const char *ending) {
    if (!folder || !id || strlen(id) < 2) return NULL;
    return arena_printf(&finder->arena, "%s/.build-id/%.2s/%s%s", folder, id, id + 2, ending);
}

static const char *in_perf_cache(CodeFinder *finder, const RecordedFile *file, const char *ending) {
    const char *home = getenv("HOME");
    return by_build_id(finder, home ? arena_printf(&finder->arena, "%s/.debug", home) : NULL,
                       file->build_id, ending);
}

static Module *open_module(CodeFinder *finder, const char *path, Error *error) {
    Module *module = symbolizer_module(finder->symbolizer, path, error);
    finder->arena.failed |= !module && error->status == STRATA_NO_MEMORY;
    return module;
}

/* Takes the file at `path`, which may be NULL, if it is the build that was recorded. */
static bool try_copy(CodeFinder *finder, const RecordedFile *file, const char *path,
                     FoundCode *code) {
    if (!path || !file->build_id || !file_is_regular(path)) return false;
    Error error = {0};
    Module *module = open_module(finder, path, &error);
    strata_error_clear(&error);
    if (!module || !is_recorded_build(finder, module, file->build_id)) return false;
    code->module = module;
    code->path = path;
    return true;
}

/* Looks for the recorded build beside the profile, in the debug folders and in perf's cache. A
 * recording from another machine may have come with its binaries. */
static bool find_copy(CodeFinder *finder, const RecordedFile *file, FoundCode *code) {
    Str name = path_name(str_of(file->name)), beside = path_folder(str_of(finder->profile_path));
    if (try_copy(finder, file, path_join(&finder->arena, beside, name), code)) return true;
    for (const char *const *folder = finder->debug_folders; folder && *folder; folder++)
        if (try_copy(finder, file, path_join(&finder->arena, str_of(*folder), name), code))
            return true;
    return try_copy(finder, file, in_perf_cache(finder, file, "/elf"), code) ||
           try_copy(finder, file, in_perf_cache(finder, file, "/vdso"), code);
}

static bool warn_if_newer(const CodeFinder *finder, const RecordedFile *file,
                          const Module *module) {
    FileIdentity profile;
    bool is_newer = file_is_regular(finder->profile_path) &&
                    file_identify(finder->profile_path, &profile) &&
                    module_binary(module)->mapping.identity.modified_ns > profile.modified_ns;
    if (is_newer)
        task_warn(finder->task,
                  "%s: is newer than the profile, which has no build ID for it; if it was rebuilt, "
                  "its names and lines are wrong",
                  file->name);
    return is_newer;
}

static void warn_of_rebuild(const CodeFinder *finder, const RecordedFile *file,
                            const FoundCode *code) {
    task_warn(finder->task, "%s: was rebuilt since the recording, when its build ID was %s; %s%s",
              file->name, file->build_id,
              code->module ? "using the copy in " : "its samples go unnamed",
              code->module ? code->path : "");
}

static void find_binary(CodeFinder *finder, const RecordedFile *file, bool matters,
                        FoundCode *code) {
    Error error = {0};
    bool is_path = file->name[0] == '/';
    Module *module = is_path ? open_module(finder, file->name, &error) : NULL;
    if (module && (!file->build_id || is_recorded_build(finder, module, file->build_id))) {
        code->is_doubtful = !file->build_id && warn_if_newer(finder, file, module);
        code->module = module;
        code->path = file->name;
        return;
    }
    bool has_copy = find_copy(finder, file, code);
    code->rebuilt = module != NULL;
    if (module) warn_of_rebuild(finder, file, code);
    else if (is_path && matters && !has_copy && !finder->arena.failed)
        task_warn(finder->task, "%s; its samples go unnamed", error.message);
    strata_error_clear(&error);
}

static bool find_kernel_binary(CodeFinder *finder, const RecordedFile *file, FoundCode *code) {
    bool found = false;
    for (const char *const *folder = finder->debug_folders; folder && *folder && !found; folder++)
        found =
            try_copy(finder, file, by_build_id(finder, *folder, file->build_id, ".debug"), code) ||
            try_copy(finder, file, path_join(&finder->arena, str_of(*folder), STR("vmlinux")),
                     code);
    if (!found &&
        !try_copy(finder, file, by_build_id(finder, "/usr/lib/debug", file->build_id, ".debug"),
                  code) &&
        !try_copy(finder, file, in_perf_cache(finder, file, "/elf"), code))
        return false;

    const SymbolMap *symbols = module_symbols(code->module, SYMBOLS_OF_CODE);
    for (size_t i = 0; i < symbols->count; i++) {
        if (!str_is(str_of(symbols->symbols[i].name), finder->recording->kernel_symbol)) continue;
        code->shift = finder->recording->kernel_symbol_address - symbols->symbols[i].address;
        return true;
    }
    *code = (FoundCode){0};
    return false;
}

/* Uses the list of the kernel's symbols in perf's cache. perf saved it when it first met this
 * kernel, perhaps in another boot at another address, so the shift is worked out from one
 * symbol. */
static bool find_saved_kernel_names(CodeFinder *finder, const RecordedFile *file, FoundCode *code) {
    const char *path = in_perf_cache(finder, file, "/kallsyms");
    if (path) finder->arena.failed |= !name_list_read_kernel(&code->own_names, path, finder->task);
    const ListedName *anchor = name_list_find(&code->own_names, finder->recording->kernel_symbol);
    if (!anchor) return false;
    code->names = &code->own_names;
    code->shift = finder->recording->kernel_symbol_address - anchor->address;
    return true;
}

static const char *recorded_kernel_id(const CodeFinder *finder) {
    const MapValue *index = str_map_find(&finder->recording->files_by_name, STR(KERNEL_NAME));
    return index ? finder->recording->files.items[index->number].build_id : NULL;
}

static bool may_be_running_kernel(CodeFinder *finder) {
    const char *id = recorded_kernel_id(finder);
    Buffer notes = {0};
    bool differs = id && file_read("/sys/kernel/notes", MAX_KERNEL_NOTES_SIZE, &notes, NULL) &&
                   !str_contains(str_of(hexadecimal(&finder->arena, buffer_view(&notes))), id);
    finder->arena.failed |= notes.failed;
    buffer_deinit(&notes);
    return !differs;
}

static bool find_running_kernel_names(CodeFinder *finder, FoundCode *code) {
    if (!finder->has_read_running_kernel && may_be_running_kernel(finder))
        finder->arena.failed |=
            !name_list_read_kernel(&finder->running_kernel, "/proc/kallsyms", finder->task);
    finder->has_read_running_kernel = true;
    const ListedName *anchor =
        name_list_find(&finder->running_kernel, finder->recording->kernel_symbol);
    if (anchor && anchor->address == finder->recording->kernel_symbol_address)
        code->names = &finder->running_kernel;
    return code->names;
}

static void find_kernel(CodeFinder *finder, const RecordedFile *file, bool matters,
                        FoundCode *code) {
    bool found =
        finder->recording->kernel_symbol_address &&
        (find_kernel_binary(finder, file, code) || find_saved_kernel_names(finder, file, code) ||
         find_running_kernel_names(finder, code));
    if (!found && matters)
        task_warn(finder->task,
                  "the recorded kernel's symbols are not to be had, so its samples go unnamed");
}

/* Names a recorded vDSO's code from this process's own, since perf saves no copy of one that it has
 * no build ID for. Ours is the same one if the kernel is, unless the recorded process was
 * 32-bit. */
static void find_running_vdso_names(CodeFinder *finder, const RecordedFile *file, FoundCode *code) {
    if (strcmp(file->name, "[vdso]") != 0 || file->latest.start <= UINT32_MAX ||
        !recorded_kernel_id(finder) || !may_be_running_kernel(finder))
        return;
    finder->arena.failed |= !name_list_read_vdso(&code->own_names);
    code->names = &code->own_names;
}

void code_finder_find(CodeFinder *finder, const RecordedFile *file, bool matters, FoundCode *code) {
    *code = (FoundCode){0};
    switch (file->kind) {
    case CODE_IN_FILE:
        find_binary(finder, file, matters, code);
        if (!code->module) find_running_vdso_names(finder, file, code);
        break;
    case CODE_IN_KERNEL: find_kernel(finder, file, matters, code); break;
    case CODE_IN_KERNEL_MODULE: find_running_kernel_names(finder, code); break;
    case CODE_GENERATED:
        finder->arena.failed |=
            !name_list_read_generated(&code->own_names, file->name, finder->task);
        code->names = &code->own_names;
        break;
    case CODE_UNKNOWN: break;
    }
}
