#include "object/debug_files/gnu_debug_file.h"

#include "base/text/path.h"
#include "codec/crc.h"
#include "object/debug_files/candidates.h"

static bool has_dwarf(const ObjectFile *file) {
    const ObjectSection *info = object_section_named(file, ".debug_info");
    return info && info->bytes.size;
}

typedef struct {
    const ObjectFile *binary;
    const DebugSearch *search;
    const char *name; /* from .gnu_debuglink, or NULL */
    uint32_t crc;
} DebugLink;

static void read_debug_link(DebugLink *link) {
    const ObjectSection *section = object_section_named(link->binary, ".gnu_debuglink");
    if (!section) return;
    Cursor cursor = object_cursor(link->binary, section->bytes);
    const char *name = cursor_text(&cursor);
    cursor_skip(&cursor, name ? 3 - strlen(name) % 4 : 0);
    link->crc = cursor_u32(&cursor);
    link->name = cursor.failed ? NULL : name;
}

static bool is_debug_file_for(void *context, const ObjectFile *candidate) {
    const DebugLink *link = context;
    const ObjectFile *binary = link->binary;
    if (file_identity_equal(candidate->mapping.identity, binary->mapping.identity)) return false;

    /* Build IDs spare us reading the whole file for its checksum. */
    bool by_id = binary->build_id.size && candidate->build_id.size;
    bool same = by_id ? str_equal(binary->build_id, candidate->build_id)
                      : link->name && crc32_of(candidate->image) == link->crc;
    if (!same)
        debug_search_warn(link->search, STRATA_BAD_INPUT,
                          "%s: refused: it is from another build than %s (its %s differs)",
                          candidate->path, binary->path, by_id ? "build ID" : "checksum");
    return same;
}

/* A file with symbols alone is better than none, but must not hide a full one further on. */
typedef struct {
    DebugLink link;
    char *symbols_only;
} DebugFileChoice;

static bool is_full_debug_file_for(void *context, const ObjectFile *candidate) {
    DebugFileChoice *choice = context;
    if (!is_debug_file_for(&choice->link, candidate)) return false;
    if (has_dwarf(candidate)) return true;
    if (!choice->symbols_only && !(choice->symbols_only = strdup(candidate->path)))
        debug_search_warn(choice->link.search, STRATA_NO_MEMORY, "%s: out of memory",
                          candidate->path);
    return false;
}

static void add_by_debug_link(CandidatePaths *candidates, const ObjectFile *binary, Str name) {
    Str folder = path_folder(candidates_real_path(candidates, binary));
    const char *beside = path_join(&candidates->arena, folder, name);
    candidates_add(candidates, beside);
    candidates_add_inside(candidates, path_folder(str_of(binary->path)), name);
    candidates_add(candidates,
                   arena_printf(&candidates->arena, "%.*s/.debug/%s", STR_ARG(folder), name.data));
    candidates_add_under_debug_folders(candidates, beside);
    candidates_add_under_debug_folders(candidates, name.data);
}

ObjectFile *object_find_gnu_debug_file(const ObjectFile *binary, const DebugSearch *search) {
    DebugFileChoice choice = {.link = {binary, .search = search}};
    read_debug_link(&choice.link);
    CandidatePaths candidates = {.search = search};
    candidates_add_by_build_id(&candidates, binary->build_id);
    if (choice.link.name) add_by_debug_link(&candidates, binary, str_of(choice.link.name));

    ObjectFile *found =
        candidates_choose(&candidates, binary->build_id, is_full_debug_file_for, &choice);
    if (!found && choice.symbols_only) found = debug_file_open(choice.symbols_only, search);
    free(choice.symbols_only);
    return found;
}
