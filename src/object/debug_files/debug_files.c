/* The searches for debug files that are alike in all formats. */
#include "object/debug_files/debug_files.h"

#include "base/text/path.h"
#include "object/debug_files/candidates.h"
#include "object/format.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void debug_search_warn(const DebugSearch *search, strata_status status, const char *format, ...) {
    char message[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    search->warn(search->warn_context, status, message);
}

ObjectFile *object_find_debug_file(const ObjectFile *binary, const DebugSearch *search) {
    const ObjectFormat *format = binary->format;
    return format->find_debug_file ? format->find_debug_file(binary, search) : NULL;
}

ObjectFile *object_find_supplement(const ObjectFile *debug, const DebugSearch *search) {
    return debug->format->find_supplement ? debug->format->find_supplement(debug, search) : NULL;
}

ObjectFile *object_find_embedded_symbols(const ObjectFile *binary, const DebugSearch *search) {
    const ObjectFormat *format = binary->format;
    return format->find_embedded_symbols ? format->find_embedded_symbols(binary, search) : NULL;
}

static bool has_build_id(void *context, const ObjectFile *candidate) {
    return str_equal(*(const Str *)context, candidate->build_id);
}

ObjectFile *object_find_by_build_id(Str build_id, const DebugSearch *search) {
    CandidatePaths candidates = {.search = search};
    candidates_add_by_build_id(&candidates, build_id);
    for (const ObjectFormat *const *format = object_formats; *format; format++)
        if ((*format)->add_paths_by_build_id)
            (*format)->add_paths_by_build_id(&candidates, build_id);
    return candidates_choose(&candidates, build_id, has_build_id, &build_id);
}

static bool is_package(void *context, const ObjectFile *candidate) {
    (void)context;
    return object_section_named(candidate, ".debug_cu_index") != NULL;
}

ObjectFile *object_find_package(const ObjectFile *binary, const ObjectFile *debug,
                                const DebugSearch *search) {
    CandidatePaths candidates = {.search = search};
    Str real = candidates_real_path(&candidates, binary);
    Str stem = str_of(debug->path);
    if (str_ends_with(stem, ".debug")) stem.size -= strlen(".debug");
    Str names[] = {str_of(binary->path), real, str_of(debug->path), stem};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        candidates_add(&candidates, arena_printf(&candidates.arena, "%.*s.dwp", STR_ARG(names[i])));
    const char *package = arena_printf(&candidates.arena, "%.*s.dwp", STR_ARG(real));
    candidates_add_under_debug_folders(&candidates, package);
    candidates_add_under_debug_folders(&candidates, path_name(str_of(package)).data);
    return candidates_choose(&candidates, (Str){0}, is_package, NULL);
}

bool object_offer_split_files(const ObjectFile *binary, const ObjectFile *debug,
                              const char *compile_folder, const char *name,
                              const DebugSearch *search, CandidateTaker *take, void *context) {
    CandidatePaths candidates = {.search = search};
    Str path = str_of(name);
    candidates_add_inside(&candidates, str_of(compile_folder), path);
    Str folders[] = {path_folder(candidates_real_path(&candidates, binary)),
                     path_folder(str_of(debug->path))};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        candidates_add_inside(&candidates, folders[i], path);
        candidates_add_inside(&candidates, folders[i], path_name(path));
    }
    candidates_add_under_debug_folders(&candidates, name);
    candidates_add_under_debug_folders(&candidates, path_name(path).data);
    return candidates_offer(&candidates, take, context);
}
