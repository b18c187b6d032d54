#include "stacktrace/files/folders.h"

#include "base/text/path.h"
#include "object/slices.h"
#include "stacktrace/formats/scan.h"

#include <fts.h>

/* Linux and WinDbg write a module's dashes as underscores, and Windows ignores case. */
Str module_match_name(Arena *arena, Str path) {
    Str name = path_name(path);
    name = str_skip(name, str_find_last_char(name, '\\') + 1);
    take_architecture(&name);
    drop_last(&name, ".debug");
    size_t packed = str_find(name, STR(".ko."));
    if (packed != STR_NONE) name.size = packed + strlen(".ko");
    char *copy = arena_text(arena, name);
    if (!copy) return (Str){0};
    bool is_windows = is_windows_file(name);
    for (char *c = copy; *c && (is_windows || str_ends_with(name, ".ko")); c++) {
        if (*c == '-') *c = '_';
        if (is_windows) *c = to_lower(*c);
    }
    return (Str){copy, name.size};
}

static void add_file(FolderIndex *index, const char *path, Arena *arena) {
    NamedFile *file = arena_new(arena, NamedFile, 1);
    const char *copy = arena_text(arena, str_of(path));
    MapValue *slot = str_map_insert(&index->by_name, module_match_name(arena, str_of(path)), NULL);
    if (!slot || !file || !copy || !array_push(&index->files, copy)) {
        arena->failed = true;
        return;
    }
    *file = (NamedFile){copy, slot->pointer};
    slot->pointer = file;
}

bool folders_add(FolderIndex *index, const char *folder, Arena *arena, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk) return FAIL_ERRNO(error, folder);
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            add_file(index, entry->fts_path, arena);
    fts_close(walk);
    return true;
}

void folders_deinit(FolderIndex *index) {
    array_deinit(&index->files);
    array_deinit(&index->builds);
    str_map_deinit(&index->by_name);
}

static void add_build(FolderIndex *index, const char *path, Arena *arena) {
    Error error = {0};
    ObjectFile *file = object_file_create(path, false, &error);
    if (file && file->build_id.size)
        arena->failed |=
            !array_push(&index->builds, (BuiltFile){path, arena_str(arena, file->build_id)});
    arena->failed |= !file && error.status == STRATA_NO_MEMORY;
    strata_error_clear(&error);
    object_file_destroy(file);
}

void folders_read_build_ids(FolderIndex *index, Arena *arena) {
    for (size_t i = 0; !index->has_build_ids && i < index->files.count; i++) {
        const char *path = index->files.items[i];
        Str name = path_name(str_of(path));
        bool is_packed = str_contains(name, ".ko.") && !str_ends_with(name, ".debug");
        if (is_packed || str_ends_with(name, ".o") || !file_is_regular(path)) continue;
        for (const char **slice = object_slice_paths(path, arena); slice && *slice; slice++)
            add_build(index, *slice, arena);
    }
    index->has_build_ids = true;
}
