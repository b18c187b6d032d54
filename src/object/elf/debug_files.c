/* How an ELF file names its other debug files. */
#include "base/text/path.h"
#include "codec/xz.h"
#include "object/content.h"
#include "object/debug_files/candidates.h"
#include "object/debug_files/gnu_debug_file.h"
#include "object/elf/file.h"

/* Lets a debug file use its binary's PowerPC64 function descriptors, whose bytes it lacks. Returns
 * `debug`, which may be NULL. */
static ObjectFile *share_descriptors(const ObjectFile *binary, ObjectFile *debug) {
    if (debug && debug->format == binary->format && elf_of(binary)->descriptors.file)
        ((ElfFile *)debug)->descriptors = elf_of(binary)->descriptors;
    return debug;
}

ObjectFile *elf_find_debug_file(const ObjectFile *binary, const DebugSearch *search) {
    return share_descriptors(binary, object_find_gnu_debug_file(binary, search));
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
