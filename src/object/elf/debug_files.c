/* How an ELF file names its other debug files. The places to look are those of the GDB manual,
 * "Debugging Information in Separate Files". */
#include "base/path.h"
#include "codec/crc.h"
#include "codec/xz.h"
#include "object/candidates.h"
#include "object/content.h"
#include "object/elf/file.h"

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

/* Lets a debug file use its binary's PowerPC64 function descriptors, whose bytes it lacks. Returns
 * `debug`, which may be NULL. */
static ObjectFile *share_descriptors(const ObjectFile *binary, ObjectFile *debug) {
    if (debug && debug->format == binary->format && elf_of(binary)->descriptors.file)
        ((ElfFile *)debug)->descriptors = elf_of(binary)->descriptors;
    return debug;
}

ObjectFile *elf_find_debug_file(const ObjectFile *binary, const DebugSearch *search) {
    DebugFileChoice choice = {.link = {binary, .search = search}};
    read_debug_link(&choice.link);
    CandidatePaths candidates = {.search = search};
    candidates_add_by_build_id(&candidates, binary->build_id);
    if (choice.link.name) add_by_debug_link(&candidates, binary, str_of(choice.link.name));

    ObjectFile *found =
        candidates_choose(&candidates, binary->build_id, is_full_debug_file_for, &choice);
    if (!found && choice.symbols_only) found = debug_file_open(choice.symbols_only, search);
    free(choice.symbols_only);
    return share_descriptors(binary, found);
}

typedef struct {
    const ObjectFile *debug;
    const DebugSearch *search;
    const char *path;
    Str id;
} SupplementLink;

/* .debug_sup, DWARF 5 section 7.3.6. The link points into `content`. */
static SupplementLink read_debug_sup(const ObjectFile *file, SectionContent *content) {
    SupplementLink link = {0};
    if (!section_content_init(content, file, ".debug_sup", true, NULL) ||
        (content->inflater && !inflater_fetch(content->inflater, 0, content->size)))
        return link;
    Cursor cursor = cursor_over(content->data, content->size, file->big_endian);
    cursor_skip(&cursor, 3); /* the version, and whether this file is the supplement */
    link.path = cursor_text(&cursor);
    Cursor id = cursor_take(&cursor, cursor_uleb(&cursor));
    link.id = (Str){(const char *)id.at, cursor_left(&id)};
    return link;
}

static bool is_supplement_for(void *context, const ObjectFile *candidate) {
    const SupplementLink *link = context;
    SectionContent content;
    Str checksum = read_debug_sup(candidate, &content).id;
    bool same = str_equal(link->id, checksum.size ? checksum : candidate->build_id);
    section_content_deinit(&content);
    if (!same)
        debug_search_warn(link->search, STRATA_BAD_INPUT,
                          "%s: refused: it is from another build than %s (its ID differs)",
                          candidate->path, link->debug->path);
    return same;
}

static ObjectFile *follow_supplement_link(SupplementLink *link, const DebugSearch *search) {
    CandidatePaths candidates = {.search = search};
    Str path = str_of(link->path);
    Str folder = path_folder(candidates_real_path(&candidates, link->debug));
    candidates_add_inside(&candidates, folder, path);
    candidates_add_by_build_id(&candidates, link->id);
    candidates_add_inside(&candidates, folder, path_name(path));
    /* A debug package unpacked elsewhere still names the system's folder. */
    if (str_consume(&path, SYSTEM_DEBUG_FOLDER "/"))
        candidates_add_under_debug_folders(&candidates, path.data);
    candidates_add_under_debug_folders(&candidates, path_name(path).data);

    ObjectFile *found = candidates_choose(&candidates, link->id, is_supplement_for, link);
    if (!found)
        debug_search_warn(search, STRATA_NOT_FOUND, "%s: its alternate debug file %s was not found",
                          link->debug->path, link->path);
    return found;
}

ObjectFile *elf_find_supplement(const ObjectFile *debug, const DebugSearch *search) {
    SectionContent content;
    SupplementLink link = read_debug_sup(debug, &content);
    const ObjectSection *gnu_link = object_section_named(debug, ".gnu_debugaltlink");
    if (gnu_link) {
        Cursor cursor = object_cursor(debug, gnu_link->bytes);
        link.path = cursor_text(&cursor);
        link.id = (Str){(const char *)cursor.at, cursor_left(&cursor)};
    }
    link.debug = debug;
    link.search = search;
    ObjectFile *found = link.path && *link.path ? follow_supplement_link(&link, search) : NULL;
    section_content_deinit(&content);
    return found;
}

ObjectFile *elf_find_mini_debug_info(const ObjectFile *binary, const DebugSearch *search) {
    const ObjectSection *section = object_section_named(binary, ".gnu_debugdata");
    if (!section) return NULL;
    Buffer image = {0};
    Error error = {0};
    ObjectFile *file = NULL;
    if (xz_decode(section->bytes, &image, &error))
        file = object_file_create_from_memory("its content", buffer_view(&image), &error);
    if (!file)
        debug_search_warn(search, error.status, "%s: %s: %s", binary->path, section->name,
                          error.message);
    strata_error_clear(&error);
    buffer_deinit(&image);
    return share_descriptors(binary, file);
}
