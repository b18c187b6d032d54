/* The places are those of the GDB manual, "Debugging Information in Separate Files". */
#include "object/elf/debug_files.h"

#include "base/array.h"
#include "base/path.h"
#include "codec/crc.h"
#include "codec/xz.h"
#include "object/elf/content.h"
#include "object/elf/debuginfod.h"

#include <limits.h>

/* Paths to try, in order. One that can't be made for want of memory is left out. */
typedef struct {
    Arena arena;
    ARRAY(const char *) paths;
    const DebugSearch *search;
} Candidates;

static void add_path(Candidates *candidates, const char *path) {
    if (path && !array_push(&candidates->paths, path)) candidates->arena.failed = true;
}

static void add_inside(Candidates *candidates, Str folder, Str path) {
    add_path(candidates, path_join(&candidates->arena, folder, path));
}

/* Adds `path` below each debug folder, even if it is absolute. */
static void add_under_debug_folders(Candidates *candidates, const char *path) {
    for (const char *const *folder = candidates->search->folders; path && *folder; folder++)
        add_path(candidates,
                 arena_printf(&candidates->arena, "%s/%s", *folder, path + (*path == '/')));
}

static void add_by_build_id(Candidates *candidates, Str id) {
    if (id.size < 2) return;
    Buffer path = {0};
    buffer_puts(&path, ".build-id/");
    for (size_t i = 0; i < id.size; i++) {
        buffer_hex(&path, (uint8_t)id.data[i], 2);
        if (i == 0) buffer_char(&path, '/');
    }
    buffer_puts(&path, ".debug");
    add_under_debug_folders(candidates, buffer_text(&path));
    candidates->arena.failed |= path.failed;
    buffer_deinit(&path);
}

/* Links are relative to where the file really is, which a symbolic link hides. */
static Str real_path(Candidates *candidates, const ElfFile *file) {
    char resolved[PATH_MAX];
    return arena_str(&candidates->arena,
                     str_of(realpath(file->path, resolved) ? resolved : file->path));
}

static ElfFile *open_or_warn(const char *path, const DebugSearch *search) {
    Error error = {0};
    ElfFile *file = elf_file_create(path, search->copy_files, &error);
    if (!file) task_warn(search->task, "%s", error.message);
    strata_error_clear(&error);
    return file;
}

static bool offer_path(const char *path, const DebugSearch *search, CandidateTaker *take,
                       void *context) {
    ElfFile *file = open_or_warn(path, search);
    return file && take(context, file);
}

/* Offers each distinct file once, until one is accepted, and frees the candidates. */
static bool offer_each(Candidates *candidates, CandidateTaker *take, void *context) {
    const DebugSearch *search = candidates->search;
    bool accepted = false;
    ARRAY(FileIdentity) tried = {0};
    for (size_t i = 0; !accepted && i < candidates->paths.count; i++) {
        const char *path = candidates->paths.items[i];
        if (search->on_path) search->on_path(search->context, path);
        FileIdentity identity;
        bool skip = !file_is_regular(path) || !file_identify(path, &identity);
        for (size_t j = 0; !skip && j < tried.count; j++)
            skip = file_identity_equal(tried.items[j], identity);
        if (skip) continue;
        if (!array_push(&tried, identity)) candidates->arena.failed = true;
        accepted = offer_path(path, search, take, context);
    }
    if (!accepted && candidates->arena.failed)
        task_warn(search->task, "looking for a debug file: out of memory");
    array_deinit(&tried);
    array_deinit(&candidates->paths);
    arena_deinit(&candidates->arena);
    return accepted;
}

typedef bool Check(void *context, const ElfFile *candidate);

typedef struct {
    Check *check;
    void *context;
    ElfFile *found;
} Choice;

static bool keep_if_it_checks(void *context, ElfFile *candidate) {
    Choice *choice = context;
    if (choice->check(choice->context, candidate)) choice->found = candidate;
    else elf_file_destroy(candidate);
    return choice->found != NULL;
}

/* The first candidate that passes the check, else the servers' file for `build_id`, if it does. */
static ElfFile *choose(Candidates *candidates, Str build_id, Check *check, void *context) {
    Choice choice = {check, context, NULL};
    if (offer_each(candidates, keep_if_it_checks, &choice)) return choice.found;
    char *download = debuginfod_fetch(build_id, candidates->search->task);
    if (download) offer_path(download, candidates->search, keep_if_it_checks, &choice);
    free(download);
    return choice.found;
}

bool elf_has_dwarf(const ElfFile *file) {
    const ElfSection *info = elf_section_named(file, ".debug_info");
    return info && info->bytes.size;
}

typedef struct {
    const ElfFile *binary;
    const Task *task;
    const char *name; /* from .gnu_debuglink, or NULL */
    uint32_t crc;
} DebugLink;

static void read_debug_link(DebugLink *link) {
    const ElfSection *section = elf_section_named(link->binary, ".gnu_debuglink");
    if (!section) return;
    Cursor cursor = elf_cursor(link->binary, section->bytes);
    const char *name = cursor_text(&cursor);
    cursor_skip(&cursor, name ? 3 - strlen(name) % 4 : 0);
    link->crc = cursor_u32(&cursor);
    link->name = cursor.failed ? NULL : name;
}

static bool is_debug_file_for(void *context, const ElfFile *candidate) {
    const DebugLink *link = context;
    const ElfFile *binary = link->binary;
    if (file_identity_equal(candidate->mapping.identity, binary->mapping.identity)) return false;

    /* Build IDs spare us reading the whole file for its checksum. */
    bool by_id = binary->build_id.size && candidate->build_id.size;
    bool same = by_id ? str_equal(binary->build_id, candidate->build_id)
                      : link->name && crc32_of(candidate->image) == link->crc;
    if (!same)
        task_warn(link->task, "%s: refused: it is from another build than %s (its %s differs)",
                  candidate->path, binary->path, by_id ? "build ID" : "checksum");
    return same;
}

/* A file with symbols alone is better than none, but must not hide a full one further on. */
typedef struct {
    DebugLink link;
    char *symbols_only;
} DebugFileChoice;

static bool is_full_debug_file_for(void *context, const ElfFile *candidate) {
    DebugFileChoice *choice = context;
    if (!is_debug_file_for(&choice->link, candidate)) return false;
    if (elf_has_dwarf(candidate)) return true;
    if (!choice->symbols_only && !(choice->symbols_only = strdup(candidate->path)))
        task_warn(choice->link.task, "%s: out of memory", candidate->path);
    return false;
}

static void add_by_debug_link(Candidates *candidates, const ElfFile *binary, Str name) {
    Str folder = path_folder(real_path(candidates, binary));
    const char *beside = path_join(&candidates->arena, folder, name);
    add_path(candidates, beside);
    add_inside(candidates, path_folder(str_of(binary->path)), name);
    add_path(candidates,
             arena_printf(&candidates->arena, "%.*s/.debug/%s", STR_ARG(folder), name.data));
    add_under_debug_folders(candidates, beside);
    add_under_debug_folders(candidates, name.data);
}

ElfFile *elf_find_debug_file(const ElfFile *binary, const DebugSearch *search) {
    DebugFileChoice choice = {.link = {binary, .task = search->task}};
    read_debug_link(&choice.link);
    Candidates candidates = {.search = search};
    add_by_build_id(&candidates, binary->build_id);
    if (choice.link.name) add_by_debug_link(&candidates, binary, str_of(choice.link.name));

    ElfFile *found = choose(&candidates, binary->build_id, is_full_debug_file_for, &choice);
    if (!found && choice.symbols_only) found = open_or_warn(choice.symbols_only, search);
    free(choice.symbols_only);
    return found;
}

static bool has_build_id(void *context, const ElfFile *candidate) {
    return str_equal(*(const Str *)context, candidate->build_id);
}

ElfFile *elf_find_by_build_id(Str build_id, const DebugSearch *search) {
    Candidates candidates = {.search = search};
    add_by_build_id(&candidates, build_id);
    return choose(&candidates, build_id, has_build_id, &build_id);
}

typedef struct {
    const ElfFile *debug;
    const Task *task;
    const char *path;
    Str id;
} SupplementLink;

/* .debug_sup, DWARF 5 section 7.3.6. The link points into `content`. */
static SupplementLink read_debug_sup(const ElfFile *file, ElfContent *content) {
    SupplementLink link = {0};
    if (!elf_content_init(content, file, ".debug_sup", true, NULL) ||
        (content->inflater && !inflater_fetch(content->inflater, 0, content->size)))
        return link;
    Cursor cursor = cursor_over(content->data, content->size, file->big_endian);
    cursor_skip(&cursor, 3); /* the version, and whether this file is the supplement */
    link.path = cursor_text(&cursor);
    Cursor id = cursor_take(&cursor, cursor_uleb(&cursor));
    link.id = (Str){(const char *)id.at, cursor_left(&id)};
    return link;
}

static bool is_supplement_for(void *context, const ElfFile *candidate) {
    const SupplementLink *link = context;
    ElfContent content;
    Str checksum = read_debug_sup(candidate, &content).id;
    bool same = str_equal(link->id, checksum.size ? checksum : candidate->build_id);
    elf_content_deinit(&content);
    if (!same)
        task_warn(link->task, "%s: refused: it is from another build than %s (its ID differs)",
                  candidate->path, link->debug->path);
    return same;
}

static ElfFile *follow_supplement_link(SupplementLink *link, const DebugSearch *search) {
    Candidates candidates = {.search = search};
    Str path = str_of(link->path);
    Str folder = path_folder(real_path(&candidates, link->debug));
    add_inside(&candidates, folder, path);
    add_by_build_id(&candidates, link->id);
    add_inside(&candidates, folder, path_name(path));
    /* A debug package unpacked elsewhere still names the system's folder. */
    if (str_consume(&path, SYSTEM_DEBUG_FOLDER "/"))
        add_under_debug_folders(&candidates, path.data);
    add_under_debug_folders(&candidates, path_name(path).data);

    ElfFile *found = choose(&candidates, link->id, is_supplement_for, link);
    if (!found)
        task_warn(search->task, "%s: its alternate debug file %s was not found", link->debug->path,
                  link->path);
    return found;
}

ElfFile *elf_find_supplement(const ElfFile *debug, const DebugSearch *search) {
    ElfContent content;
    SupplementLink link = read_debug_sup(debug, &content);
    const ElfSection *gnu_link = elf_section_named(debug, ".gnu_debugaltlink");
    if (gnu_link) {
        Cursor cursor = elf_cursor(debug, gnu_link->bytes);
        link.path = cursor_text(&cursor);
        link.id = (Str){(const char *)cursor.at, cursor_left(&cursor)};
    }
    link.debug = debug;
    link.task = search->task;
    ElfFile *found = link.path && *link.path ? follow_supplement_link(&link, search) : NULL;
    elf_content_deinit(&content);
    return found;
}

static bool is_package(void *context, const ElfFile *candidate) {
    (void)context;
    return elf_section_named(candidate, ".debug_cu_index") != NULL;
}

ElfFile *elf_find_package(const ElfFile *binary, const ElfFile *debug, const DebugSearch *search) {
    Candidates candidates = {.search = search};
    Str real = real_path(&candidates, binary);
    Str stem = str_of(debug->path);
    if (str_ends_with(stem, ".debug")) stem.size -= strlen(".debug");
    Str names[] = {str_of(binary->path), real, str_of(debug->path), stem};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_path(&candidates, arena_printf(&candidates.arena, "%.*s.dwp", STR_ARG(names[i])));
    const char *package = arena_printf(&candidates.arena, "%.*s.dwp", STR_ARG(real));
    add_under_debug_folders(&candidates, package);
    add_under_debug_folders(&candidates, path_name(str_of(package)).data);
    return choose(&candidates, (Str){0}, is_package, NULL);
}

bool elf_offer_split_files(const ElfFile *binary, const ElfFile *debug, const char *compile_folder,
                           const char *name, const DebugSearch *search, CandidateTaker *take,
                           void *context) {
    Candidates candidates = {.search = search};
    Str path = str_of(name);
    add_inside(&candidates, str_of(compile_folder), path);
    Str folders[] = {path_folder(real_path(&candidates, binary)), path_folder(str_of(debug->path))};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        add_inside(&candidates, folders[i], path);
        add_inside(&candidates, folders[i], path_name(path));
    }
    add_under_debug_folders(&candidates, name);
    add_under_debug_folders(&candidates, path_name(path).data);
    return offer_each(&candidates, take, context);
}

ElfFile *elf_find_mini_debug_info(const ElfFile *binary, const DebugSearch *search) {
    const ElfSection *section = elf_section_named(binary, ".gnu_debugdata");
    if (!section) return NULL;
    Buffer image = {0};
    Error error = {0};
    ElfFile *file = NULL;
    if (xz_decode(section->bytes, &image, &error))
        file = elf_file_create_from_memory("its content", buffer_view(&image), &error);
    if (!file) task_warn(search->task, "%s: %s: %s", binary->path, section->name, error.message);
    strata_error_clear(&error);
    buffer_deinit(&image);
    return file;
}
