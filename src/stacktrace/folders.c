#include "stacktrace/folders.h"

#include "base/path.h"
#include "object/object.h"
#include "stacktrace/formats/scan.h"

#include <fts.h>

static bool is_windows_name(Str name) {
    Str extension = path_extension(name);
    return extension.size == 4 &&
           str_find_ignoring_case(STR(".exe.dll.sys.pdb"), extension) != STR_NONE;
}

/* Linux writes a module's dashes as underscores, and Windows ignores case. */
Str module_match_name(Arena *arena, Str path) {
    Str name = path_name(path);
    name = str_skip(name, str_find_last_char(name, '\\') + 1);
    drop_last(&name, ".debug");
    size_t packed = str_find(name, STR(".ko."));
    if (packed != STR_NONE) name.size = packed + strlen(".ko");
    char *copy = arena_text(arena, name);
    if (!copy) return (Str){0};
    for (char *c = copy; str_ends_with(name, ".ko") && (c = strchr(c, '-'));) *c = '_';
    for (char *c = copy; *c && is_windows_name(name); c++) *c = to_lower(*c);
    return (Str){copy, name.size};
}

static void add_file(FolderIndex *index, const char *path, Arena *arena) {
    NamedFile *file = arena_new(arena, NamedFile, 1);
    const char *copy = arena_text(arena, str_of(path));
    MapValue *slot = str_map_insert(&index->by_name, module_match_name(arena, str_of(path)), NULL);
    if (!slot || !file || !copy || !array_push(&index->files, file)) {
        arena->failed = true;
        return;
    }
    *file = (NamedFile){copy, .next = slot->pointer};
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
    str_map_deinit(&index->by_name);
}

void folders_read_build_ids(FolderIndex *index, Arena *arena) {
    for (size_t i = 0; !index->has_build_ids && i < index->files.count; i++) {
        NamedFile *file = index->files.items[i];
        Str name = path_name(str_of(file->path));
        bool is_packed = str_contains(name, ".ko.") && !str_ends_with(name, ".debug");
        if (is_packed || str_ends_with(name, ".o") || !file_is_regular(file->path)) continue;
        Error error = {0};
        ObjectFile *object = object_file_create(file->path, false, &error);
        if (object) file->build_id = arena_str(arena, object->build_id);
        arena->failed |= !object && error.status == STRATA_NO_MEMORY;
        strata_error_clear(&error);
        object_file_destroy(object);
    }
    index->has_build_ids = true;
}
