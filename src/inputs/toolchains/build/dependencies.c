#include "inputs/toolchains/build/dependencies.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/toolchains/build/probes.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

/* A manifest's records are one of these, some text and a NUL. */
#define FILE_RECORD 'f'
#define MISSING_FILE_RECORD 'm'
#define NAME_RECORD 'n'
#define VARIABLE_RECORD 'v'
#define UNKNOWN_RECORD 'u' /* this file makes the compiler read others, which it does not list */

#define MAX_SOURCE_SIZE GIB
#define FILTER_BITS 8192

void fingerprints_init(Fingerprints *fingerprints, Watch *watch) {
    *fingerprints = (Fingerprints){.watch = watch, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void fingerprints_deinit(Fingerprints *fingerprints) {
    str_map_deinit(&fingerprints->known);
    arena_deinit(&fingerprints->arena);
}

bool read_source(const char *path, Buffer *content) {
    return file_is_regular(path) && file_read(path, MAX_SOURCE_SIZE, content, NULL);
}

static const void *recall(Fingerprints *fingerprints, Str key) {
    pthread_mutex_lock(&fingerprints->lock);
    const MapValue *slot = str_map_find(&fingerprints->known, key);
    const void *value = slot ? slot->pointer : NULL;
    pthread_mutex_unlock(&fingerprints->lock);
    return value;
}

/* Returns the copy that it keeps of `value`, or NULL when memory runs out. */
static const void *remember(Fingerprints *fingerprints, Str key, const void *value, size_t size) {
    pthread_mutex_lock(&fingerprints->lock);
    key = arena_str(&fingerprints->arena, key);
    void *copy = arena_duplicate(&fingerprints->arena, value, 1, size, _Alignof(uint64_t));
    MapValue *slot = key.size && copy ? str_map_insert(&fingerprints->known, key, NULL) : NULL;
    if (slot) slot->pointer = copy;
    pthread_mutex_unlock(&fingerprints->lock);
    return slot ? copy : NULL;
}

/* The digest of a file's content, computed on first use. It is zero for a file that can't be read.
 * NULL when memory runs out. */
static const Digest *fingerprint(Fingerprints *fingerprints, const char *path, Buffer *content) {
    const Digest *known = recall(fingerprints, str_of(path));
    if (known) return known;
    watch_file(fingerprints->watch, path);
    Digest digest = {0};
    content->size = 0;
    if (read_source(path, content)) digest_add_str(&digest, buffer_view(content));
    return content->failed ? NULL : remember(fingerprints, str_of(path), &digest, sizeof digest);
}

/* A bit for the hash of each name in a folder. It spares a system call for nearly every pair of a
 * header and a search folder. */
typedef struct {
    uint64_t bits[FILTER_BITS / 64];
} NameFilter;

static bool filter_may_hold(const NameFilter *filter, uint64_t hash) {
    return filter->bits[hash % FILTER_BITS / 64] >> hash % 64 & 1;
}

static const NameFilter *filter_of(Fingerprints *fingerprints, const char *folder) {
    /* With its NUL, the key differs from that of any file. */
    Str key = {folder, strlen(folder) + 1};
    const NameFilter *known = recall(fingerprints, key);
    if (known) return known;
    NameFilter filter = {0};
    DIR *stream = opendir(folder);
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        uint64_t hash = hash_str(str_of(entry->d_name));
        filter.bits[hash % FILTER_BITS / 64] |= (uint64_t)1 << hash % 64;
    }
    if (stream) closedir(stream);
    return remember(fingerprints, key, &filter, sizeof filter);
}

static void add_record(Buffer *manifest, char kind, Str text) {
    buffer_char(manifest, kind);
    buffer_str(manifest, text);
    buffer_char(manifest, '\0');
}

void manifest_add_file(Buffer *manifest, const char *path) {
    add_record(manifest, FILE_RECORD, str_of(path));
}

void manifest_add_optional_file(Buffer *manifest, const char *path) {
    add_record(manifest, file_is_regular(path) ? FILE_RECORD : MISSING_FILE_RECORD, str_of(path));
}

/* Adds each way in which an #include may have spelled the path. */
static void add_included_names(Buffer *manifest, const char *path, Str content,
                               const char *const *folders) {
    bool is_projects = false;
    for (; *folders; folders++) {
        Str name = str_of(path);
        if (!str_consume(&name, *folders) || !str_consume(&name, "/")) continue;
        add_record(manifest, NAME_RECORD, name);
        is_projects = true;
    }
    if (is_projects) {
        for (Str name; next_probed_name(&content, &name);) add_record(manifest, NAME_RECORD, name);
        return;
    }
    Str name = path_name(str_of(path));
    Str parent = path_name(path_folder(str_of(path)));
    add_record(manifest, NAME_RECORD, name);
    add_record(manifest, NAME_RECORD, str_between(parent.data, name.data + name.size));
}

static void add_source(Buffer *manifest, char *path, const Words *search_folders) {
    Buffer content = {0};
    manifest_add_file(manifest, path);
    read_source(path, &content);
    if (has_assembler_read(buffer_view(&content)))
        add_record(manifest, UNKNOWN_RECORD, str_of(path));
    path_normalize(path);
    add_included_names(manifest, path, buffer_view(&content), words_of(search_folders));
    manifest->failed |= content.failed;
    buffer_deinit(&content);
}

/* rustc ends its rules with `# env-dep:NAME=VALUE`, or no value, for each use of env!. */
static void add_variables(Buffer *manifest, Str rules) {
    for (Str line; str_next_line(&rules, &line);)
        if (str_consume(&line, "# env-dep:"))
            add_record(manifest, VARIABLE_RECORD, str_cut(&line, '='));
}

/* Takes a path from a Make rule, where `\ `, `\#` and `$$` each stand for one character. */
static void take_path(Str *rule, Buffer *path) {
    while (rule->size && !is_space(rule->data[0]) && !str_starts_with(*rule, "\\\n")) {
        if (word_matches(str_take(*rule, 2), "\\# $$") || str_starts_with(*rule, "\\ "))
            *rule = str_skip(*rule, 1);
        buffer_char(path, rule->data[0]);
        *rule = str_skip(*rule, 1);
    }
}

/* Takes the next file that a rule depends on, as an absolute path. False at the rule's end. */
static bool next_prerequisite(Str *rule, const char *folder, Buffer *path) {
    while (rule->size && rule->data[0] != '\n') {
        if (str_consume(rule, "\\\n")) continue;
        if (is_space(rule->data[0])) {
            *rule = str_skip(*rule, 1);
            continue;
        }
        path->size = 0;
        if (!path_is_absolute(*rule))
            buffer_printf(path, "%s%s", folder, str_ends_with(str_of(folder), "/") ? "" : "/");
        take_path(rule, path);
        if (strcmp(buffer_text(path), "/dev/null") != 0 && !path->failed) return true;
    }
    return false;
}

static Str skip_target(Str rule) {
    return str_skip(str_skip(rule, str_find(rule, STR(": "))), 1);
}

void manifest_add_make_rule(Buffer *manifest, Str rule, const char *folder,
                            const Words *search_folders) {
    Buffer path = {0};
    for (rule = skip_target(rule); next_prerequisite(&rule, folder, &path);)
        add_source(manifest, path.data, search_folders);
    add_variables(manifest, rule);
    manifest->failed |= path.failed;
    buffer_deinit(&path);
}

void make_rule_read_file(const char *file, const char *folder, Words *paths, Arena *arena) {
    Buffer text = {0}, path = {0};
    read_source(file, &text);
    for (Str rule = skip_target(buffer_view(&text)); next_prerequisite(&rule, folder, &path);) {
        path_normalize(path.data);
        words_add(paths, arena_text(arena, str_of(path.data)));
    }
    paths->failed |= text.failed || path.failed;
    buffer_deinit(&text);
    buffer_deinit(&path);
}

const char *manifest_next_file(Str *manifest) {
    while (manifest->size) {
        const char *record = str_cut(manifest, '\0').data;
        if (record[0] == FILE_RECORD) return record + 1;
    }
    return NULL;
}

static void digest_places(Digest *digest, const char *name, const char *const *folders,
                          const NameFilter *const *filters) {
    uint64_t hash = hash_bytes(name, strcspn(name, "/"));
    for (size_t i = 0; folders[i]; i++) {
        char path[PATH_MAX];
        if (filter_may_hold(filters[i], hash) &&
            snprintf(path, sizeof path, "%s/%s", folders[i], name) < PATH_MAX &&
            file_is_regular(path))
            digest_add_str(digest, str_of(path));
    }
}

static void digest_variable(Digest *digest, const char *name) {
    const char *value = getenv(name);
    digest_add_number(digest, value != NULL);
    digest_add_str(digest, str_of(value));
}

bool manifest_digest(Str manifest, const Words *search_folders, Fingerprints *files,
                     Fingerprints *listings, Digest *digest) {
    const char *const *folders = words_of(search_folders);
    const NameFilter **filters =
        (const NameFilter **)calloc(search_folders->list.count + 1, sizeof *filters);
    bool whole = filters != NULL;
    for (size_t i = 0; whole && folders[i]; i++)
        whole = (filters[i] = filter_of(listings, folders[i])) != NULL;
    Buffer content = {0};
    *digest = (Digest){0};
    while (whole && manifest.size) {
        const char *record = str_cut(&manifest, '\0').data;
        if (record[0] == NAME_RECORD) digest_places(digest, record + 1, folders, filters);
        if (record[0] == VARIABLE_RECORD) digest_variable(digest, record + 1);
        if (record[0] != FILE_RECORD && record[0] != MISSING_FILE_RECORD) continue;
        const Digest *file = fingerprint(files, record + 1, &content);
        if (file) digest_add(digest, file, sizeof *file);
        whole = file != NULL;
    }
    buffer_deinit(&content);
    free((void *)filters);
    return whole;
}

bool manifest_is_reliable(Str manifest, struct timespec time) {
    while (manifest.size) {
        const char *record = str_cut(&manifest, '\0').data;
        struct stat status;
        if (record[0] == UNKNOWN_RECORD) return false;
        if (record[0] == MISSING_FILE_RECORD && file_is_regular(record + 1)) return false;
        if (record[0] != FILE_RECORD) continue;
        /* This goes by ctime, which unlike mtime can't be set back. */
        if (stat(record + 1, &status) != 0 || status.st_ctim.tv_sec > time.tv_sec ||
            (status.st_ctim.tv_sec == time.tv_sec && status.st_ctim.tv_nsec >= time.tv_nsec))
            return false;
    }
    return true;
}
