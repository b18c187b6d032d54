#include "inputs/project/built/ninja.h"

#include "base/text/path.h"
#include "inputs/project/built/ninja_hash.h"
#include "inputs/project/built/ninja_logs.h"
#include "inputs/project/built/ninja_manifest.h"

#define MAX_LOG_SIZE GIB
#define MANIFEST_IS_CUT "ninja's manifest is past the limits on its size and nesting"
#define FIRST_VERSION_WITH_START 6
/* ninja times a command until it sees it end, which on a busy machine may be this much later. */
#define SLACK_NS 1000000000U

typedef struct NinjaFolder {
    struct NinjaFolder *next;
    NinjaManifest manifest;
    NinjaLogs logs;
    const char *manifest_path, *log_path;
    FileIdentity log_identity; /* as it was read; zero if it was missing */
    bool has_huge_log;
    char path[];
} NinjaFolder;

void ninja_folders_init(NinjaFolders *folders) {
    *folders = (NinjaFolders){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void unload(NinjaFolder *folder) {
    ninja_manifest_deinit(&folder->manifest);
    ninja_logs_deinit(&folder->logs);
}

void ninja_folders_deinit(NinjaFolders *folders) {
    for (NinjaFolder *folder = folders->first, *next; folder; folder = next) {
        next = folder->next;
        unload(folder);
        free(folder);
    }
}

static FileIdentity identity_now(const char *path) {
    FileIdentity identity;
    return path && file_identify(path, &identity) ? identity : (FileIdentity){0};
}

static void read_log(NinjaFolder *folder, const char *path, Buffer *content) {
    folder->has_huge_log |= identity_now(path).size > MAX_LOG_SIZE;
    if (path && file_is_regular(path) && !file_read(path, MAX_LOG_SIZE, content, NULL))
        content->size = 0;
}

static void load(NinjaFolder *folder) {
    ninja_manifest_init(&folder->manifest, folder->path);
    Arena *arena = &folder->manifest.arena;
    Str logs_folder = str_of(path_join(arena, str_of(folder->path),
                                       ninja_manifest_variable(&folder->manifest, "builddir")));
    folder->manifest_path = path_join(arena, str_of(folder->path), STR("build.ninja"));
    folder->log_path = path_join(arena, logs_folder, STR(".ninja_log"));
    folder->log_identity = identity_now(folder->log_path);
    NinjaLogs *logs = &folder->logs;
    *logs = (NinjaLogs){0};
    folder->has_huge_log = false;
    if (!folder->manifest.edges.count) return;
    read_log(folder, folder->log_path, &logs->log);
    read_log(folder, path_join(arena, logs_folder, STR(".ninja_deps")), &logs->deps);
    arena->failed |= logs->log.failed || logs->deps.failed || !ninja_logs_index(logs);
}

/* Reads it again if ninja has run since, or if memory ran out the last time. */
static bool refresh(NinjaFolder *folder) {
    if (!folder->manifest.arena.failed &&
        file_identity_equal(identity_now(folder->log_path), folder->log_identity))
        return false;
    unload(folder);
    load(folder);
    return true;
}

/* NULL when memory runs out. */
static NinjaFolder *find_folder(NinjaFolders *folders, const char *path) {
    NinjaFolder *folder = folders->first;
    while (folder && strcmp(folder->path, path) != 0) folder = folder->next;
    if (!folder && (folder = calloc(1, sizeof *folder + strlen(path) + 1))) {
        memcpy(folder->path, path, strlen(path));
        load(folder);
        folder->next = folders->first;
        folders->first = folder;
    } else if (folder && folder->manifest.arena.failed) {
        refresh(folder);
    }
    return folder && !folder->manifest.arena.failed ? folder : NULL;
}

/* An edge's command, as the log would have it. */
typedef struct {
    uint64_t hash;
    bool is_whole;
} NinjaCommand;

/* Also sets the record's recipe. */
static NinjaCommand read_recipe(const NinjaFolder *folder, const NinjaEdge *edge,
                                OutputRecord *record, Arena *arena) {
    Buffer text = {0};
    bool is_whole = ninja_edge_append(edge, "command", &text);
    record->recipe = arena_text(arena, buffer_view(&text));
    size_t command_size = text.size;
    buffer_puts(&text, ";rspfile=");
    size_t bare_size = text.size;
    is_whole &= ninja_edge_append(edge, "rspfile_content", &text);
    if (text.size == bare_size) text.size = command_size;
    uint64_t hash = ninja_hash(buffer_view(&text), folder->logs.version);
    arena->failed |= text.failed;
    buffer_deinit(&text);
    return (NinjaCommand){hash, is_whole && !folder->manifest.is_cut};
}

static void add_paths(const NinjaFolder *folder, const NinjaEdge *edge, unsigned kinds,
                      Words *paths, Arena *arena) {
    Words spelled = {0};
    ninja_edge_paths(edge, kinds, &spelled, arena);
    for (const char *const *path = words_of(&spelled); *path; path++) {
        char *whole = path_join(arena, str_of(folder->path), str_of(*path));
        if (whole) path_normalize(whole);
        words_add(paths, whole);
    }
    arena->failed |= spelled.failed || paths->failed;
    words_deinit(&spelled);
}

static const char *find_doubt(const NinjaFolder *folder, Str output, uint64_t modified_ns,
                              NinjaCommand command, OutputRecord *record, Arena *arena) {
    const NinjaLogs *logs = &folder->logs;
    NinjaRun run;
    if (folder->has_huge_log) return "a log of ninja's is larger than the limit of 1 GiB";
    if (logs->log.size && !logs->version) return "ninja's log is of a version that is not known";
    if (!ninja_logs_find_run(logs, output, &run)) return "ninja's log has no record of making it";
    uint64_t recorded_ns = 0;
    record->has_headers =
        ninja_logs_add_headers(logs, output, folder->path, &record->inputs, &recorded_ns, arena);
    if (record->has_headers ? modified_ns != recorded_ns
                            : modified_ns - run.time_ns > run.duration_ns + SLACK_NS)
        return "it is not the file that ninja last made";
    if (run.command_hash != command.hash)
        return command.is_whole ? "ninja made it with another command" : MANIFEST_IS_CUT;
    record->started_ns = logs->version >= FIRST_VERSION_WITH_START
                             ? run.time_ns
                             : modified_ns - run.duration_ns + SLACK_NS;
    return NULL;
}

static bool describe(const NinjaFolder *folder, const char *output, FileIdentity identity,
                     OutputRecord *record, Arena *arena) {
    const NinjaEdge *edge = ninja_manifest_find(&folder->manifest, output);
    if (!edge && !folder->manifest.is_cut) return false;
    record->recipe_file = arena_text(arena, str_of(folder->manifest_path));
    record->folder = arena_text(arena, str_of(folder->path));
    record->log = arena_text(arena, str_of(folder->log_path));
    if (!edge) {
        record->doubt = MANIFEST_IS_CUT;
        return true;
    }
    Words outputs = {0};
    ninja_edge_paths(edge, NINJA_OUTPUTS, &outputs, arena);
    record->doubt = find_doubt(folder, str_of(words_of(&outputs)[0]), identity.modified_ns,
                               read_recipe(folder, edge, record, arena), record, arena);
    /* An implicit input may be a phony target, which is no file. */
    Words declared = {0};
    add_paths(folder, edge, NINJA_INPUTS | NINJA_IMPLICIT_INPUTS, &declared, arena);
    for (const char *const *input = words_of(&declared); *input; input++)
        if (file_is_regular(*input)) words_add(&record->inputs, *input);
    arena->failed |= outputs.failed;
    words_deinit(&declared);
    words_deinit(&outputs);
    return true;
}

bool ninja_describe(NinjaFolders *folders, const char *folder, const char *output,
                    FileIdentity identity, OutputRecord *record, Arena *arena) {
    pthread_mutex_lock(&folders->lock);
    NinjaFolder *found = find_folder(folders, folder);
    bool is_known = found && describe(found, output, identity, record, arena);
    /* A record that fits the file stays true, so only one that does not is worth reading again. */
    if (is_known && record->doubt && refresh(found)) {
        words_deinit(&record->inputs);
        *record = (OutputRecord){0};
        is_known = describe(found, output, identity, record, arena);
    }
    arena->failed |= !found || found->manifest.arena.failed;
    pthread_mutex_unlock(&folders->lock);
    return is_known;
}

/* A phony edge has no command, and makes nothing of its inputs. */
static bool visit_edge(const NinjaFolder *folder, const NinjaEdge *edge, LinkVisitor *visit,
                       void *context) {
    Arena arena = {0};
    Buffer command = {0};
    Words inputs = {0}, outputs = {0};
    add_paths(folder, edge, NINJA_INPUTS | NINJA_IMPLICIT_INPUTS, &inputs, &arena);
    for (const char *const *input = words_of(&inputs); *input; input++) {
        if (!is_link_input(str_of(*input))) continue;
        if (!outputs.list.count) {
            ninja_edge_append(edge, "command", &command);
            add_paths(folder, edge, NINJA_OUTPUTS, &outputs, &arena);
        }
        if (command.size && outputs.list.count) visit(context, *input, outputs.list.items[0], NULL);
    }
    bool whole = !arena.failed && !command.failed;
    words_deinit(&inputs);
    words_deinit(&outputs);
    buffer_deinit(&command);
    arena_deinit(&arena);
    return whole;
}

bool ninja_visit_links(NinjaFolders *folders, const char *folder, LinkVisitor *visit, void *context,
                       Arena *arena) {
    pthread_mutex_lock(&folders->lock);
    const NinjaFolder *found = find_folder(folders, folder);
    size_t count = found ? found->manifest.edges.count : 0;
    arena->failed |= !found;
    for (size_t i = 0; i < count && !arena->failed; i++)
        arena->failed |= !visit_edge(found, &found->manifest.edges.items[i], visit, context);
    pthread_mutex_unlock(&folders->lock);
    return count > 0;
}
