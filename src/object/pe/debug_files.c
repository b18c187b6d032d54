/* How an image names its debug file. A PDB is named by the CodeView record of "The .debug Section",
 * and MinGW's separate DWARF by .gnu_debuglink, as in ELF. */
#include "base/text/path.h"
#include "object/debug_files/candidates.h"
#include "object/debug_files/gnu_debug_file.h"
#include "object/pdb.h"
#include "object/pe/file.h"

#include <limits.h>

enum { DEBUG_ENTRY_SIZE = 28, DEBUG_TYPE_CODEVIEW = 2, GUID_SIZE = 16, BUILD_ID_SIZE = 20 };

/* record = "RSDS" guid age path */
void pe_read_codeview_record(PeFile *pe) {
    ObjectFile *file = &pe->object;
    for (Str entry = pe_directory(file, DIRECTORY_DEBUG); entry.size >= DEBUG_ENTRY_SIZE;
         entry = str_skip(entry, DEBUG_ENTRY_SIZE)) {
        if (pe_u32_at(entry, 12) != DEBUG_TYPE_CODEVIEW) continue;
        /* The record need not be loaded, and then it has only an offset in the file. */
        uint32_t rva = pe_u32_at(entry, 20);
        Str record = rva ? object_bytes_at(file, file->image_base + rva)
                         : str_skip(file->image, pe_u32_at(entry, 24));
        record = str_take(record, pe_u32_at(entry, 16));
        if (!str_consume(&record, "RSDS") || record.size < BUILD_ID_SIZE) continue;
        file->build_id = str_take(record, BUILD_ID_SIZE);
        record = str_take(str_skip(record, BUILD_ID_SIZE), PATH_MAX);
        pe->pdb_path = str_cut(&record, '\0');
        return;
    }
}

/* A symbol store's name for a build: the GUID as it is printed, with no dashes, and the age. */
static const char *store_key(Arena *arena, Str id) {
    static const uint8_t order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    char guid[2 * GUID_SIZE + 1] = {0};
    for (size_t i = 0; i < 2 * (size_t)GUID_SIZE; i++)
        guid[i] = "0123456789ABCDEF"[(uint8_t)id.data[order[i / 2]] >> (i % 2 ? 0 : 4) & 15];
    return arena_printf(arena, "%s%X", guid, pe_u32_at(id, GUID_SIZE));
}

static const char *in_lower_case(Arena *arena, const char *text) {
    char *copy = text ? arena_text(arena, str_of(text)) : NULL;
    for (char *c = copy; c && *c; c++) *c = to_lower(*c);
    return copy;
}

/* A large store has a level more, of the names' first two letters. Windows ignores case, so stores
 * that were copied from it differ: some have the name in lower case, and some everything. */
static void add_in_stores(CandidatePaths *candidates, const char *name, Str id) {
    Arena *arena = &candidates->arena;
    const char *key = store_key(arena, id), *lower = in_lower_case(arena, name);
    const char *forms[][2] = {{name, key}, {lower, key}, {lower, in_lower_case(arena, key)}};
    for (size_t i = 0; !arena->failed && i < COUNT_OF(forms); i++) {
        const char *path = arena_printf(arena, "%s/%s/%s", forms[i][0], forms[i][1], forms[i][0]);
        if (!path) return;
        candidates_add_under_debug_folders(candidates, path);
        candidates_add_under_debug_folders(candidates,
                                           arena_printf(arena, "%.2s/%s", forms[i][0], path));
    }
}

static void add_pdb_paths(CandidatePaths *candidates, const ObjectFile *binary) {
    Arena *arena = &candidates->arena;
    char *recorded = arena_text(arena, pe_of(binary)->pdb_path);
    if (!recorded) return;
    for (char *c = recorded; (c = strchr(c, '\\'));) *c = '/';
    Str name = path_name(str_of(recorded)), real = candidates_real_path(candidates, binary);
    candidates_add_inside(candidates, path_folder(real), name);
    candidates_add_inside(candidates, path_folder(str_of(binary->path)), name);
    candidates_add_inside(candidates, path_folder(real), str_of(recorded));
    candidates_add_under_debug_folders(candidates, name.data);
    add_in_stores(candidates, name.data, binary->build_id);
    /* Both files may have been renamed. */
    real.size -= path_extension(real).size;
    candidates_add(candidates, arena_printf(arena, "%.*s.pdb", STR_ARG(real)));
}

typedef struct {
    const ObjectFile *binary;
    const DebugSearch *search;
} PdbSearch;

static bool is_pdb_for(void *context, const ObjectFile *candidate) {
    const PdbSearch *wanted = context;
    Str id = wanted->binary->build_id;
    if (!object_pdb(candidate)) return false;
    if (str_equal(id, candidate->build_id)) return true;
    bool has_guid = str_equal(str_take(id, GUID_SIZE), str_take(candidate->build_id, GUID_SIZE));
    debug_search_warn(wanted->search, STRATA_BAD_INPUT,
                      "%s: refused: it is from another build than %s (its %s differs)",
                      candidate->path, wanted->binary->path, has_guid ? "age" : "GUID");
    return false;
}

static ObjectFile *find_pdb(const ObjectFile *binary, const DebugSearch *search) {
    CandidatePaths candidates = {.search = search};
    add_pdb_paths(&candidates, binary);
    ObjectFile *pdb =
        candidates_choose(&candidates, (Str){0}, is_pdb_for, &(PdbSearch){binary, search});
    if (pdb) pdb_adopt(pdb, binary);
    return pdb;
}

ObjectFile *pe_find_debug_file(const ObjectFile *binary, const DebugSearch *search) {
    ObjectFile *pdb = pe_of(binary)->pdb_path.size ? find_pdb(binary, search) : NULL;
    return pdb ? pdb : object_find_gnu_debug_file(binary, search);
}
