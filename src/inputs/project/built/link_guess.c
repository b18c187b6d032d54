#include "inputs/project/built/link_guess.h"

#include "base/text/path.h"
#include "inputs/project/built/programs.h"

#include <dirent.h>
#include <sys/stat.h>

typedef struct {
    LinkGuess *guess;
    Project *project;
    Arena *arena;
    StrMap folders; /* those that have been read */
    pthread_mutex_t lock;
    Buffer path;
} CandidateSearch;

bool file_is_linked(const char *path, Arena *arena) {
    Error problem = {0};
    ObjectFile *file = file_is_regular(path) ? object_file_create(path, false, &problem) : NULL;
    bool is_linked = file && !file->is_relocatable;
    if (file) object_file_destroy(file);
    arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    return is_linked;
}

static void add_source(void *context, const Function *function) {
    CandidateSearch *search = context;
    if (function && !function->file) return;
    pthread_mutex_lock(&search->lock);
    search->path.size = 0;
    if (function) buffer_printf(&search->path, "%s", function->file);
    search->path.failed |= !function;
    if (!search->path.failed) {
        path_normalize(search->path.data);
        search->path.failed = !map_insert(&array_last(&search->guess->candidates)->sources,
                                          hash_str(str_of(search->path.data)), NULL);
    }
    pthread_mutex_unlock(&search->lock);
}

static void add_candidate(CandidateSearch *search, const char *path) {
    LinkedProgram program = {path, .name = path_as_typed(path, search->arena)};
    if (!program.name || !file_identify(path, &program.identity)) return;
    Error problem = {0};
    Binary *binary = linked_program_open(&program, search->project, &problem);
    ProgramCandidate candidate = {path, .has_debug_info =
                                            binary && module_has_debug_info(binary_module(binary))};
    if (binary && !array_push(&search->guess->candidates, candidate)) search->arena->failed = true;
    else if (candidate.has_debug_info)
        binary_input.list(binary, &(ViewOptions){.size = sizeof(ViewOptions)},
                          &(FunctionSink){add_source, search}, NULL, &problem);
    search->arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
}

/* A link to a library is passed over, as the library itself is beside it. */
static void search_folder(CandidateSearch *search, Str parent, const char *name) {
    char *folder = path_join(search->arena, parent, str_of(name));
    if (!folder) return;
    path_normalize(folder);
    bool is_new = false;
    search->arena->failed |= !str_map_insert(&search->folders, str_of(folder), &is_new);
    DIR *stream = is_new ? opendir(folder) : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        const char *path = path_join(search->arena, str_of(folder), str_of(entry->d_name));
        struct stat status;
        if (path && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mode & S_IXUSR && file_is_linked(path, search->arena))
            add_candidate(search, path);
    }
    if (stream) closedir(stream);
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const ProgramCandidate *)left)->path, ((const ProgramCandidate *)right)->path);
}

void link_guess_init(LinkGuess *guess, Project *project, const BuiltObject *objects, Arena *arena) {
    *guess = (LinkGuess){0};
    CandidateSearch search = {guess, project, arena, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < project->units.count && !arena->failed; i++) {
        if (objects[i].state == OBJECT_MISSING) continue;
        search_folder(&search, path_folder(str_of(objects[i].path)), ".");
        for (const char *const *name = WORDS(".", "bin", "lib", "build", ".libs"); *name; name++)
            search_folder(&search, str_of(project->units.items[i].folder), *name);
    }
    array_sort(&guess->candidates, by_path);
    arena->failed |= search.path.failed;
    buffer_deinit(&search.path);
    str_map_deinit(&search.folders);
}

void link_guess_deinit(LinkGuess *guess) {
    for (size_t i = 0; i < guess->candidates.count; i++)
        map_deinit(&guess->candidates.items[i].sources);
    array_deinit(&guess->candidates);
}

bool link_guess_has_unit(const LinkGuess *guess, size_t candidate, const TranslationUnit *unit) {
    const ProgramCandidate *program = &guess->candidates.items[candidate];
    return program->has_debug_info
               ? map_find(&program->sources, hash_str(unit->identity.path)) != NULL
               : guess->candidates.count == 1;
}
