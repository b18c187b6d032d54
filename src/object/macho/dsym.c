/* Finds a binary's debug information. Apple's linker leaves that in the objects, and dsymutil
 * gathers it into NAME.dSYM/Contents/Resources/DWARF/NAME, which has the binary's UUID. */
#include "base/text/path.h"
#include "object/macho/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>

#define DWARF_FOLDER "Contents/Resources/DWARF"

/* The last name in the path, if that is a dSYM's; else empty. */
static Str dsym_name(const char *path) {
    Str rest = str_of(path);
    while (str_ends_with(rest, "/")) rest.size--;
    return str_ends_with(rest, ".dSYM") ? path_name(rest) : (Str){0};
}

/* The next entry that is not hidden, such as the ._NAME that macOS packs beside each file. */
static const char *next_name(DIR *folder) {
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.') return entry->d_name;
    return NULL;
}

/* Of several files, Tool.app.dSYM stands for Tool. */
bool macho_find_in_dsym(char path[PATH_MAX]) {
    char inner[PATH_MAX], file[PATH_MAX];
    Str bundle = dsym_name(path);
    if (!bundle.size || snprintf(inner, sizeof inner, "%s/" DWARF_FOLDER, path) >= PATH_MAX)
        return false;
    DIR *folder = opendir(inner);
    if (!folder) return false;
    bool found = false;
    size_t count = 0;
    for (const char *name; (name = next_name(folder)); count++) {
        Str extensions = bundle;
        bool is_its_own = str_consume(&extensions, name) && str_starts_with(extensions, ".");
        found = (count == 0 || is_its_own) &&
                snprintf(file, sizeof file, "%s/%s", inner, name) < PATH_MAX;
        if (is_its_own) break;
    }
    closedir(folder);
    if (found) memcpy(path, file, strlen(file) + 1);
    return found;
}

typedef void EntryAdder(CandidatePaths *candidates, const char *path);

static void add_entries(CandidatePaths *candidates, const char *path, EntryAdder *add) {
    DIR *folder = path ? opendir(path) : NULL;
    candidates->arena.failed |= path && !folder && errno == ENOMEM;
    char entry[PATH_MAX];
    for (const char *name; (name = next_name(folder));)
        if (snprintf(entry, sizeof entry, "%s/%s", path, name) < PATH_MAX) add(candidates, entry);
    if (folder) closedir(folder);
}

static void add_copy(CandidatePaths *candidates, const char *path) {
    candidates_add(candidates, arena_text(&candidates->arena, str_of(path)));
}

/* The file inside keeps the name that the binary had when it was made. */
static void add_if_dsym(CandidatePaths *candidates, const char *path) {
    if (dsym_name(path).size)
        add_entries(candidates, arena_printf(&candidates->arena, "%s/" DWARF_FOLDER, path),
                    add_copy);
}

/* As LLDB lays out a store of them: 1234/5678/9ABC/DEF0/1234/56789ABCDEF0 leads to the file. */
static void add_by_uuid_folders(CandidatePaths *candidates, Str uuid) {
    char path[sizeof "1234/5678/9ABC/DEF0/1234/56789ABCDEF0"], *next = path;
    for (size_t i = 0; i < UUID_SIZE; i++)
        next += snprintf(next, sizeof "/00", i && i <= 10 && i % 2 == 0 ? "/%02X" : "%02X",
                         (uint8_t)uuid.data[i]);
    candidates_add_under_debug_folders(candidates, path);
}

/* A debug folder may be a dSYM, hold some, or be an Xcode archive, which has them in dSYMs/. */
void macho_add_paths_by_uuid(CandidatePaths *candidates, Str uuid) {
    if (uuid.size != UUID_SIZE) return;
    add_by_uuid_folders(candidates, uuid);
    for (const char *const *folder = candidates->search->folders; *folder; folder++) {
        add_if_dsym(candidates, *folder);
        add_entries(candidates, *folder, add_if_dsym);
        add_entries(candidates, path_join(&candidates->arena, str_of(*folder), STR("dSYMs")),
                    add_if_dsym);
    }
}

/* For Tool.app/Contents/MacOS/Tool, Xcode writes Tool.app.dSYM beside the bundle. */
static void add_by_name(CandidatePaths *candidates, Str path) {
    Str name = path_name(path);
    for (Str owner = path; path_name(owner).size && !str_is(owner, "."); owner = path_folder(owner))
        if (owner.size == path.size || path_extension(owner).size)
            candidates_add(candidates,
                           arena_printf(&candidates->arena, "%.*s.dSYM/" DWARF_FOLDER "/%.*s",
                                        STR_ARG(owner), STR_ARG(name)));
}

typedef struct {
    const ObjectFile *binary;
    const DebugSearch *search;
    Str name; /* a file with any other is another program's, and is passed over in silence */
} DsymCheck;

static bool is_dsym_of(void *context, const ObjectFile *candidate) {
    const DsymCheck *check = context;
    const ObjectFile *binary = check->binary;
    if (binary->build_id.size && str_equal(candidate->build_id, binary->build_id)) return true;
    Str name = path_name(str_of(candidate->path));
    if (str_equal(str_cut(&name, ':'), check->name))
        debug_search_warn(check->search, STRATA_BAD_INPUT,
                          binary->build_id.size
                              ? "%s: refused: it is from another build than %s (its UUID differs)"
                              : "%s: refused: %s has no UUID to show that they belong together",
                          candidate->path, binary->path);
    return false;
}

ObjectFile *macho_find_dsym(const ObjectFile *binary, const DebugSearch *search) {
    if (binary->is_relocatable) return NULL;
    ObjectPlace place;
    const char *path = object_place_find(&place, binary->path) ? place.file : binary->path;
    char resolved[PATH_MAX];
    Str real = str_of(realpath(path, resolved) ? resolved : path);
    DsymCheck check = {binary, search, path_name(real)};
    CandidatePaths candidates = {.search = search};
    add_by_name(&candidates, str_of(path));
    add_by_name(&candidates, real);
    candidates_add_by_build_id(&candidates, binary->build_id);
    macho_add_paths_by_uuid(&candidates, binary->build_id);
    add_entries(&candidates, arena_text(&candidates.arena, path_folder(real)), add_if_dsym);
    ObjectFile *dsym = candidates_choose(&candidates, binary->build_id, is_dsym_of, &check);
    if (!dsym && !search->omits_advice && macho_has_debug_map(macho_of(binary)))
        debug_search_warn(
            search, STRATA_NOT_FOUND,
            "%s: its dSYM was not found, so it has no lines; `dsymutil` makes one from its objects",
            binary->path);
    return dsym;
}
