#include "inputs/revision/reach.h"

#include "base/text/path.h"
#include "inputs/project/scan/includes.h"
#include "inputs/toolchains/build/dependencies.h"
#include "inputs/toolchains/build/probes.h"
#include "inputs/toolchains/command/flags.h"

#include <limits.h>
#include <stdio.h>

typedef struct ReachedFile {
    const char *path;
    SourceIncludes includes;
    bool is_changed;
    bool is_opaque; /* it includes what a macro names, or has the assembler read a file */
    unsigned visit;
    struct ReachedFile *next;
} ReachedFile;

/* ---- One file ---- */

static void keep_failure(Reach *reach, Error *problem) {
    error_move(reach->failure.status == STRATA_OK ? &reach->failure : NULL, problem);
}

/* CMake's unity builds and precompiled headers include files by their absolute paths, which would
 * lead out of the mirror. So such a file gets a copy there, with the mirror's paths. */
static void redirect_includes(Reach *reach, const char *path) {
    Mirror *mirror = &reach->tree->mirror;
    Buffer text = {0}, copy = {0};
    old_tree_read(reach->tree, path, &text);
    const char *copied = text.data;
    for (Str rest = buffer_view(&text), line; str_next_line(&rest, &line);) {
        Str name = str_skip(include_operand(line), 1);
        if (!path_is_absolute(name) || path_is_system_source(name)) continue;
        buffer_str(&copy, str_between(copied, name.data));
        buffer_puts(&copy, mirror->root);
        copied = name.data;
    }
    if (copy.size) buffer_str(&copy, str_between(copied, text.data + text.size));
    Error problem = {0};
    reach->arena.failed |= text.failed || copy.failed;
    if (copy.size && !mirror_replace(mirror, path, buffer_view(&copy), &problem))
        keep_failure(reach, &problem);
    buffer_deinit(&text);
    buffer_deinit(&copy);
}

static void open_folder(Reach *reach, Str folder) {
    Error problem = {0};
    if (!path_is_system_source(folder) && !mirror_open(&reach->tree->mirror, folder, &problem))
        keep_failure(reach, &problem);
}

static bool is_changed(const OldTree *tree, const char *path) {
    char target[PATH_MAX];
    return old_tree_change(tree, path) || (realpath(path, target) && old_tree_change(tree, target));
}

static ReachedFile *read_file(Reach *reach, const char *path) {
    ReachedFile file = {path, .is_changed = is_changed(reach->tree, path)};
    Buffer text = {0};
    bool exists = file_is_regular(path) && !path_is_system_source(str_of(path));
    reach->has_met_repository |= exists && old_tree_holds(reach->tree, path);
    if (exists) {
        watch_file(reach->watch, path);
        read_source(path, &text);
        file.includes = source_includes_read(buffer_view(&text), &reach->arena);
        file.is_opaque = file.includes.has_more || has_assembler_read(buffer_view(&text));
        open_folder(reach, path_folder(str_of(path)));
    }
    if (str_contains(file.includes.names, "\"/") || str_contains(file.includes.names, "</"))
        redirect_includes(reach, path);
    reach->arena.failed |= text.failed;
    buffer_deinit(&text);
    return exists || file.is_changed ? arena_copy(&reach->arena, &file, 1) : NULL;
}

/* Each file is kept under its real path, and under each spelling that led to it. */
static ReachedFile *find_file(Reach *reach, Str folder, Str name) {
    char spelled[PATH_MAX];
    bool is_absolute = path_is_absolute(name);
    if (snprintf(spelled, sizeof spelled, "%.*s%s%.*s", STR_ARG(is_absolute ? STR("") : folder),
                 is_absolute ? "" : "/", STR_ARG(name)) >= PATH_MAX)
        return NULL;
    const MapValue *known = str_map_find(&reach->files, str_of(spelled));
    if (known) return known->pointer;
    const char *path = old_tree_real_path(reach->tree, folder, name);
    known = str_map_find(&reach->files, str_of(path));
    ReachedFile *file = known ? known->pointer : read_file(reach, path);
    if (file && is_absolute) open_folder(reach, path_folder(name));
    Str keys[] = {str_of(path), arena_str(&reach->arena, str_of(spelled))};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        MapValue *slot = str_map_insert(&reach->files, keys[i], NULL);
        if (slot) slot->pointer = file;
        else reach->arena.failed = true;
    }
    return file;
}

/* ---- One unit ---- */

typedef struct {
    Reach *reach;
    Words folders;
    uint64_t folders_hash;
    ReachedFile head, *last; /* the list of the files that have been met */
} UnitReach;

static uint64_t cleared_key(const UnitReach *unit, const ReachedFile *file) {
    return hash_combine(unit->folders_hash, (uintptr_t)file);
}

static void meet(UnitReach *unit, Str folder, Str name) {
    Reach *reach = unit->reach;
    ReachedFile *file = find_file(reach, folder, name);
    if (!file || file->visit == reach->visit || map_find(&reach->cleared, cleared_key(unit, file)))
        return;
    file->visit = reach->visit;
    file->next = NULL;
    unit->last = unit->last->next = file;
}

static void meet_in_folders(UnitReach *unit, Str name) {
    for (const char *const *folder = words_of(&unit->folders); *folder; folder++)
        meet(unit, str_of(*folder), name);
}

static bool meets_a_change(UnitReach *unit) {
    Reach *reach = unit->reach;
    bool differs = false;
    for (const ReachedFile *file = unit->head.next; file; file = file->next) {
        differs |= file->is_changed || (file->is_opaque && reach->has_changed_header);
        for (Str rest = file->includes.names, include; str_next_line(&rest, &include);) {
            if (include.data[0] == '"')
                meet(unit, path_folder(str_of(file->path)), str_skip(include, 1));
            meet_in_folders(unit, str_skip(include, 1));
        }
        for (Str rest = file->includes.probes, name; str_next_line(&rest, &name);) {
            meet(unit, path_folder(str_of(file->path)), name);
            meet_in_folders(unit, name);
        }
    }
    for (const ReachedFile *file = unit->head.next; file && !differs; file = file->next)
        reach->arena.failed |= !map_insert(&reach->cleared, cleared_key(unit, file), NULL);
    return differs;
}

static void find_folders(UnitReach *unit, const TranslationUnit *source, const Words *flags,
                         Arena *arena) {
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    flags_search_folders(words_of(flags), source, &unit->folders, arena);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        for (Str rest = str_of(getenv(variables[i])); rest.size;)
            words_add(&unit->folders,
                      path_join(arena, str_of(source->folder), str_cut(&rest, ':')));
    open_folder(unit->reach, str_of(source->folder));
    for (const char *const *folder = words_of(&unit->folders); *folder; folder++) {
        open_folder(unit->reach, str_of(*folder));
        unit->folders_hash = hash_combine(unit->folders_hash, hash_str(str_of(*folder)));
    }
}

bool reach_unit_differs(Reach *reach, const TranslationUnit *source) {
    UnitReach unit = {reach, .last = &unit.head};
    reach->visit++;
    Arena arena = {0};
    UnitCommand command;
    Words forced = {0};
    /* A command that can't be read is reported when the unit is compiled. */
    Error problem = {0};
    bool is_read = unit_read_command(source, &command, &arena, reach->watch, &problem);
    arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    find_folders(&unit, source, &command.flags, &arena);
    meet(&unit, STR(""), str_of(source->file));
    flags_forced_includes(words_of(&command.flags), source->folder, &forced, &arena);
    for (const char *const *path = words_of(&forced); *path; path++) {
        meet(&unit, STR(""), str_of(*path));
        meet_in_folders(&unit, path_from_folder(str_of(*path), str_of(source->folder)));
    }
    for (const char *const *name = words_of(&reach->shadowing); *name; name++)
        meet_in_folders(&unit, str_of(*name));
    bool is_followed = source->language == LANGUAGE_C || source->language == LANGUAGE_CXX;
    bool differs =
        meets_a_change(&unit) || !is_read || !is_followed || reach->tree->has_changed_folder;
    reach->arena.failed |= arena.failed || unit.folders.failed || forced.failed;
    words_deinit(&unit.folders);
    words_deinit(&forced);
    words_deinit(&command.flags);
    arena_deinit(&arena);
    return differs;
}

/* The system's headers are not followed, but what they include is looked for in the project's
 * folders first. */
static void find_shadowed_names(Reach *reach, Str path) {
    Str name = path_name(path), parent = path_name(path_folder(path));
    Str names[] = {name, str_between(parent.data, name.data + name.size)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *system = path_join(&reach->arena, STR("/usr/include"), names[i]);
        if (system && file_is_regular(system)) words_add(&reach->shadowing, names[i].data);
    }
}

void reach_init(Reach *reach, OldTree *tree, const TranslationUnit *units, size_t count,
                Watch *watch) {
    *reach = (Reach){.tree = tree, .watch = watch};
    StrMap sources = {0};
    for (size_t i = 0; i < count; i++)
        reach->arena.failed |= !str_map_insert(
            &sources, str_of(old_tree_real_path(tree, STR(""), str_of(units[i].file))), NULL);
    for (const char *const *path = words_of(&tree->changed); *path; path++) {
        reach->has_changed_header |= !str_map_find(&sources, str_of(*path));
        find_shadowed_names(reach, str_of(*path));
    }
    str_map_deinit(&sources);
}

bool reach_deinit(Reach *reach, Error *error) {
    if (reach->arena.failed || reach->tree->arena.failed || reach->shadowing.failed)
        error_set_no_memory(&reach->failure);
    bool succeeded = reach->failure.status == STRATA_OK;
    error_move(succeeded ? NULL : error, &reach->failure);
    str_map_deinit(&reach->files);
    map_deinit(&reach->cleared);
    words_deinit(&reach->shadowing);
    arena_deinit(&reach->arena);
    return succeeded;
}
