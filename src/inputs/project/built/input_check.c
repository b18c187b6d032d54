/* Whether anything that went into an object has changed since: its source, a header, a file that a
 * flag names, or the compiler. */
#include "inputs/project/built/evidence.h"

#include "base/system/process.h"
#include "base/text/path.h"
#include "inputs/toolchains/build/hidden_inputs.h"
#include "inputs/toolchains/command/flags.h"

#include <sys/stat.h>

/* A link that was pointed at another file counts as a change of that file. */
static FileIdentity identify(const char *path) {
    FileIdentity identity;
    struct stat link;
    if (!file_identify(path, &identity)) return (FileIdentity){0};
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode))
        identity.changed_ns = MAX(identity.changed_ns, (uint64_t)link.st_ctim.tv_sec * 1000000000 +
                                                           (uint64_t)link.st_ctim.tv_nsec);
    return identity;
}

/* How a file is now, or all zeroes if it is missing. */
static FileIdentity identity_of(const ObjectEvidence *evidence, Str path) {
    FreshnessChecker *checker = evidence->checker;
    pthread_mutex_lock(&checker->lock);
    MapValue *slot = str_map_find(&checker->identities, path);
    if (!slot) {
        Str key = arena_str(&checker->arena, path);
        FileIdentity *now = key.size ? arena_new(&checker->arena, FileIdentity, 1) : NULL;
        if (now) *now = identify(key.data);
        slot = now ? str_map_insert(&checker->identities, key, NULL) : NULL;
        if (slot) slot->pointer = now;
    }
    FileIdentity identity = slot ? *(const FileIdentity *)slot->pointer : (FileIdentity){0};
    pthread_mutex_unlock(&checker->lock);
    evidence->arena->failed |= !slot;
    return identity;
}

static bool exists(FileIdentity identity) {
    return identity.changed_ns != 0;
}

/* ---- Which files went into it ---- */

/* Besides the one that the command names: Automake renames its own, and CMake's database leaves out
 * the flags that ask for one. */
static const char *find_dependency_file(const ObjectEvidence *evidence) {
    Str named = str_of(evidence->command.dependency_file);
    if (!named.size)
        return evidence->record.recipe
                   ? arena_printf(evidence->arena, "%s.d", evidence->object->path)
                   : NULL;
    if (!str_ends_with(named, ".Tpo")) return named.data;
    named.size -= strlen("Tpo");
    const char *plain = arena_printf(evidence->arena, "%.*sPo", STR_ARG(named));
    return !plain || file_is_regular(plain)
               ? plain
               : arena_printf(evidence->arena, "%.*sPlo", STR_ARG(named));
}

/* Whether it gave the whole list. A rule that is older than a file in it is an earlier compile's.
 */
static bool add_dependency_file(ObjectEvidence *evidence, Words *inputs) {
    const char *file = find_dependency_file(evidence);
    FileIdentity written;
    if (!file || !file_identify(file, &written)) return false;
    size_t first = inputs->list.count;
    make_rule_read_file(file, evidence->unit->folder, inputs, evidence->arena);
    for (size_t i = first; i < inputs->list.count; i++)
        if (identity_of(evidence, str_of(inputs->list.items[i])).modified_ns > written.modified_ns)
            return false;
    return inputs->list.count > first;
}

/* Whether it could follow every #include. */
static bool add_scanned_headers(ObjectEvidence *evidence, Words *inputs) {
    FreshnessChecker *checker = evidence->checker;
    pthread_mutex_lock(&checker->prescan_lock);
    bool is_whole = prescan_add_files(&checker->prescan, evidence->unit, inputs);
    evidence->arena->failed |= prescan_has_failed(&checker->prescan);
    pthread_mutex_unlock(&checker->prescan_lock);
    return is_whole;
}

/* Debug information also names what is not a file here: "<built-in>", the file of a #line, or a
 * path that a flag has rewritten. */
static void add_described_files(ObjectEvidence *evidence, Words *inputs) {
    const Provenance *provenance = evidence_provenance(evidence);
    for (size_t i = 0; i < provenance->files.count; i++) {
        const char *path = provenance->files.items[i].path;
        if (!path_is_absolute(str_of(path))) continue;
        if (exists(identity_of(evidence, str_of(path))) ||
            (evidence->object->has_debug_info && file_is_header(str_of(path))))
            words_add(inputs, path);
    }
}

/* False if there may be headers that nothing lists. A compiler leaves out of its list those that a
 * precompiled header stood for, which is usually one that a flag includes. */
static bool add_headers(ObjectEvidence *evidence, Words *inputs) {
    bool is_listed = evidence->record.has_headers || add_dependency_file(evidence, inputs);
    if (is_listed && !words_find_last(&evidence->command.flags, "-include -include-pch"))
        return true;
    add_described_files(evidence, inputs);
    return add_scanned_headers(evidence, inputs) || is_listed;
}

static void add_files_of_flags(ObjectEvidence *evidence, Words *inputs) {
    const TranslationUnit *unit = evidence->unit;
    Arena *arena = evidence->arena;
    Buffer manifest = {0};
    manifest_add_hidden_inputs(&manifest, words_of(&evidence->flags), unit->folder, arena);
    if (words_find_last(&evidence->flags, "-fprofile-use -fbranch-probabilities")) {
        Str object = str_of(evidence->object->path);
        object.size -= path_extension(object).size;
        const char *profile = arena_printf(arena, "%.*s.gcda", STR_ARG(object));
        if (profile) manifest_add_optional_file(&manifest, profile);
    }
    Str rest = manifest.failed ? (Str){0} : buffer_view(&manifest);
    for (const char *path; (path = manifest_next_file(&rest));)
        words_add(inputs, arena_text(arena, str_of(path)));
    for (const char *const *word = unit->command; *word; word++) {
        const char *path =
            **word == '@' ? path_join(arena, str_of(unit->folder), str_of(*word + 1)) : NULL;
        if (path && file_is_regular(path)) words_add(inputs, path);
    }
    arena->failed |= manifest.failed;
    buffer_deinit(&manifest);
}

/* A compiler with several hard links is left out, since each new link looks like a replacement, and
 * conda and Nix make them all the time. */
static void add_compiler(ObjectEvidence *evidence, Words *inputs) {
    const char *name = evidence->command.compiler;
    Buffer found = {0};
    const char *path =
        strchr(name, '/') ? path_join(evidence->arena, str_of(evidence->unit->folder), str_of(name))
        : process_find_program(name, &found) ? arena_text(evidence->arena, buffer_view(&found))
                                             : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0 && status.st_nlink == 1) words_add(inputs, path);
    evidence->arena->failed |= found.failed;
    buffer_deinit(&found);
}

/* ---- Whether they have changed ---- */

/* The clock that stamps files is coarse, so an equal time may be a later one. A file's time can be
 * set back, as by `mv`, `cp -p` or a package manager, but not that of its inode. */
static const char *how_it_changed(const ObjectEvidence *evidence, FileIdentity file) {
    const FileIdentity *object = &evidence->object->identity;
    if (!exists(file)) return "is gone";
    if (file.modified_ns >= object->modified_ns) return "has changed";
    if (evidence->record.started_ns && file.modified_ns > evidence->record.started_ns)
        return "changed during the compile";
    return file.changed_ns >= object->changed_ns ? "may have been replaced" : NULL;
}

/* Whether clang's debug information shows that the file is just as it was. */
static bool has_same_content(ObjectEvidence *evidence, const char *path) {
    const Provenance *provenance = evidence_provenance(evidence);
    for (size_t i = 0; i < provenance->files.count; i++) {
        const UnitFile *file = &provenance->files.items[i];
        if (file->md5 && str_equal(path_name(str_of(file->path)), path_name(str_of(path))) &&
            file_is_same(file->path, path))
            return file_has_md5(path, file->md5, &evidence->arena->failed);
    }
    return false;
}

static const char *describe(const ObjectEvidence *evidence, const char *path, const char *what) {
    const char *name = path_as_typed(path, evidence->arena);
    return name ? arena_printf(evidence->arena, "%s %s", name, what) : NULL;
}

static const char *find_newer(ObjectEvidence *evidence, const Words *inputs) {
    for (const char *const *path = words_of(inputs); *path; path++) {
        watch_file(evidence->checker->project->session.watch, *path);
        const char *change = how_it_changed(evidence, identity_of(evidence, str_of(*path)));
        if (change && !has_same_content(evidence, *path)) return describe(evidence, *path, change);
    }
    return NULL;
}

/* Where nothing says when the compile began, only an MD5 shows an edit that was made during it. */
static const char *find_other_content(ObjectEvidence *evidence) {
    if (evidence->record.started_ns) return NULL;
    const Provenance *provenance = evidence_provenance(evidence);
    for (size_t i = 0; i < provenance->files.count; i++) {
        const UnitFile *file = &provenance->files.items[i];
        if (file->md5 && path_is_absolute(str_of(file->path)) &&
            !path_is_system_source(str_of(file->path)) && file_is_regular(file->path) &&
            !file_has_md5(file->path, file->md5, &evidence->arena->failed))
            return describe(evidence, file->path, "has changed");
    }
    return NULL;
}

/* How an #include would have spelt a header that was found in `folder`, or with NULL, among the
 * system's. Empty if it was not found there. */
static Str included_name(Str path, const char *folder) {
    if (folder) return str_consume(&path, folder) && str_consume(&path, "/") ? path : (Str){0};
    Str parent = path_name(path_folder(path));
    bool is_at_top = str_is(parent, "include") || (parent.size && is_digit(parent.data[0]));
    return is_at_top && path_is_system_source(path) ? path_name(path) : (Str){0};
}

static bool is_new(const ObjectEvidence *evidence, Str path) {
    return identity_of(evidence, path).changed_ns >= evidence->object->identity.changed_ns;
}

/* Whether a folder that is searched before the header's own has a new file of its name, which is
 * left in `rival`. Few folders change, so each is looked at before any file in it. */
static bool is_shadowed(const ObjectEvidence *evidence, Str header, const Words *folders,
                        Buffer *rival) {
    for (size_t own = 1; own <= folders->list.count; own++) {
        Str name = included_name(header, folders->list.items[own]);
        for (size_t i = 0; name.size && i < own; i++) {
            rival->size = 0;
            buffer_printf(rival, "%s/%.*s", folders->list.items[i], STR_ARG(name));
            if (!rival->failed && is_new(evidence, path_folder(buffer_view(rival))) &&
                is_new(evidence, buffer_view(rival)) && file_is_regular(buffer_text(rival)) &&
                !str_equal(buffer_view(rival), header))
                return true;
        }
    }
    return false;
}

/* Empty unless it is one of the project's own sources. */
static SourceIncludes includes_of(ObjectEvidence *evidence, Str source) {
    if (path_is_system_source(source) || language_of_file(source) == LANGUAGE_NONE)
        return (SourceIncludes){0};
    FreshnessChecker *checker = evidence->checker;
    pthread_mutex_lock(&checker->prescan_lock);
    SourceIncludes includes = prescan_includes(&checker->prescan, source.data);
    evidence->arena->failed |= prescan_has_failed(&checker->prescan);
    pthread_mutex_unlock(&checker->prescan_lock);
    return includes;
}

/* NULL, or a new file that a source asks about with __has_include. */
static const char *find_new_probed(ObjectEvidence *evidence, Str source, const Words *folders) {
    Str names = includes_of(evidence, source).probes;
    for (Str name; str_next_line(&names, &name);) {
        for (size_t i = 0; i <= folders->list.count; i++) {
            Str folder = i ? str_of(folders->list.items[i - 1]) : path_folder(source);
            const char *path = path_join(evidence->arena, folder, name);
            if (path && is_new(evidence, str_of(path))) return path;
        }
    }
    return NULL;
}

/* A new header that would now be found in place of an old one, or of none. No build system sees
 * that. */
static const char *find_shadow(ObjectEvidence *evidence, const Words *inputs) {
    Words folders = {0};
    Buffer header = {0}, rival = {0};
    const char *cause = NULL;
    flags_search_folders(words_of(&evidence->flags), evidence->unit, &folders, evidence->arena);
    for (const char *const *input = words_of(inputs); *input && !cause; input++) {
        if (!path_is_system_source(str_of(*input)) && !file_is_header(str_of(*input))) continue;
        header.size = 0;
        buffer_printf(&header, "%s", *input);
        if (header.failed) break;
        path_normalize(header.data);
        if (is_shadowed(evidence, str_of(header.data), &folders, &rival))
            cause = describe(evidence, rival.data, "is new, and may hide another header");
    }
    for (const char *const *input = words_of(inputs); *input && !cause; input++) {
        const char *probed = find_new_probed(evidence, str_of(*input), &folders);
        if (probed) cause = describe(evidence, probed, "is new, and a __has_include asks for it");
    }
    evidence->arena->failed |= folders.failed || header.failed || rival.failed;
    words_deinit(&folders);
    buffer_deinit(&header);
    buffer_deinit(&rival);
    return cause;
}

static const char *find_assembler_read(ObjectEvidence *evidence, const Words *inputs) {
    for (const char *const *input = words_of(inputs); *input; input++)
        if (includes_of(evidence, str_of(*input)).assembler_reads)
            return describe(evidence, *input, "has the assembler read a file, which nothing lists");
    return NULL;
}

const char *find_changed_input(ObjectEvidence *evidence) {
    Words inputs = {0};
    words_add(&inputs, evidence->unit->file);
    words_add_all(&inputs, words_of(&evidence->record.inputs));
    bool is_whole = add_headers(evidence, &inputs);
    add_files_of_flags(evidence, &inputs);
    add_compiler(evidence, &inputs);
    const char *cause = find_newer(evidence, &inputs);
    if (!cause) cause = find_other_content(evidence);
    if (!cause) cause = find_shadow(evidence, &inputs);
    if (!cause) cause = find_assembler_read(evidence, &inputs);
    if (!cause && !is_whole)
        cause = "a macro names one of its headers, and nothing lists them as -MD would";
    evidence->arena->failed |= inputs.failed;
    words_deinit(&inputs);
    return cause;
}
