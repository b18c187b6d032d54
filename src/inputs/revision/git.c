#include "inputs/revision/git.h"

#include "base/system/process.h"
#include "base/system/temporary.h"
#include "base/text/path.h"

#include <unistd.h>

#define FILES_PER_COMMAND 256
/* The modes that git gives for no file, and for a submodule. */
#define MODE_ABSENT "000000"
#define MODE_SUBMODULE "160000"

/* Runs git at the root, and leaves its output in the arena. `index` is NULL, or an index file to
 * use in place of the repository's. */
static bool run_git(const Repository *repository, const char *index, const char *const *arguments,
                    Str *output, Error *error) {
    Words command = {0};
    /* Each of these settings keeps git from writing in the repository, or running its programs. */
    words_add_all(&command, WORDS("git", "-c", "core.hooksPath=/dev/null", "-c",
                                  "core.fsmonitor=", "-c", "core.splitIndex=false"));
    if (index) words_add_all(&command, WORDS("-c", "core.sparseCheckout=false"));
    words_add_all(&command, arguments);
    const char *index_setting =
        index ? arena_printf(repository->arena, "GIT_INDEX_FILE=%s", index) : "GIT_INDEX_FILE";
    /* Within a hook, git's variables name a repository that need not be this one. */
    Process process = {words_of(&command), repository->root,
                       .environment = WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_OPTIONAL_LOCKS=0",
                                            "GIT_LFS_SKIP_SMUDGE=1", "LC_ALL=C", index_setting)};
    ProcessResult result = {0};
    Error problem = {0};
    bool ran = command.failed || !index_setting
                   ? FAIL_NO_MEMORY(&problem)
                   : process_run_checked(&process, &result, repository->task, &problem);
    if (problem.status == STRATA_NOT_FOUND)
        error_set(&problem, STRATA_SYSTEM, "git is not installed; install the package git");
    error_move(ran ? NULL : error, &problem);
    if (ran && output) *output = arena_str(repository->arena, buffer_view(&result.out));
    process_result_deinit(&result);
    words_deinit(&command);
    return ran && (!repository->arena->failed || FAIL_NO_MEMORY(error));
}

/* For a command that prints one line. */
static const char *ask_git(const Repository *repository, const char *const *arguments,
                           Error *error) {
    Str output;
    if (!run_git(repository, NULL, arguments, &output, error)) return NULL;
    const char *line = arena_text(repository->arena, str_take(output, output.size - 1));
    if (!line) error_set_no_memory(error);
    return line;
}

bool repository_find(Repository *repository, const char *folder, Error *error) {
    Error problem = {0};
    repository->root = folder;
    repository->root = ask_git(repository, WORDS("rev-parse", "--show-toplevel"), &problem);
    if (str_contains(str_of(problem.detail), "not a git repository"))
        error_set(&problem, STRATA_NOT_FOUND, "%s: is in no git repository", folder);
    error_move(repository->root ? NULL : error, &problem);
    return repository->root != NULL;
}

static const char *verify(const Repository *repository, const char *name, Error *error) {
    return ask_git(repository, WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", name),
                   error);
}

/* It takes two steps, since a suffix would become part of a name such as `:/words`. */
bool repository_resolve(Repository *repository, const char *revision, Error *error) {
    Error problem = {0};
    const char *object = verify(repository, revision, &problem);
    const char *peeled = object ? arena_printf(repository->arena, "%s^{commit}", object) : NULL;
    repository->commit = peeled ? verify(repository, peeled, &problem) : NULL;
    if (repository->arena->failed) error_set_no_memory(&problem);
    else if (problem.status == STRATA_TOOL_FAILED || str_starts_with(str_of(object), "^"))
        error_set(&problem, STRATA_BAD_INPUT, "%s: git knows no commit '%s'", repository->root,
                  revision);
    bool is_resolved = problem.status == STRATA_OK;
    error_move(is_resolved ? NULL : error, &problem);
    return is_resolved;
}

void tree_changes_deinit(TreeChanges *changes) {
    words_deinit(&changes->restored);
    words_deinit(&changes->added);
    words_deinit(&changes->untracked);
    words_deinit(&changes->folders);
}

static const char *absolute_path(const Repository *repository, Str name) {
    return path_join(repository->arena, str_of(repository->root), name);
}

/* For a command that prints names, each with a NUL after it. */
static bool list_paths(const Repository *repository, const char *const *arguments, Words *paths,
                       Error *error) {
    Str names;
    if (!run_git(repository, NULL, arguments, &names, error)) return false;
    while (names.size) words_add(paths, absolute_path(repository, str_cut(&names, '\0')));
    return true;
}

/* Git writes the files itself, from an index of our own, so that they get the line ends and the
 * other conversions that a checkout would give them. */
static bool check_out(const Repository *repository, const char *destination, const Words *names,
                      Error *error) {
    TemporaryFolder folder;
    if (!temporary_folder_init(&folder, error)) return false;
    Arena *arena = repository->arena;
    const char *index = path_join(arena, str_of(folder.path), STR("index"));
    const char *prefix = arena_printf(arena, "--prefix=%s%s/", destination, repository->root);
    bool written = index && prefix ? run_git(repository, index,
                                             WORDS("read-tree", repository->commit), NULL, error)
                                   : FAIL_NO_MEMORY(error);
    for (size_t done = 0; written && done < names->list.count;) {
        Words command = {0};
        words_add_all(&command, WORDS("checkout-index", prefix, "--"));
        for (size_t end = MIN(done + FILES_PER_COMMAND, names->list.count); done < end; done++)
            words_add(&command, names->list.items[done]);
        written = command.failed ? FAIL_NO_MEMORY(error)
                                 : run_git(repository, index, words_of(&command), NULL, error);
        words_deinit(&command);
    }
    temporary_folder_deinit(&folder);
    return written;
}

/* `commit` is the one that the submodule was at, or empty if it is new. */
static bool restore_submodule(const Repository *outer, Str name, Str commit,
                              const char *destination, TreeChanges *changes, Error *error) {
    Repository inner = {absolute_path(outer, name), arena_text(outer->arena, commit), outer->arena,
                        outer->task};
    const char *marker = path_join(outer->arena, str_of(inner.root), STR(".git"));
    if (outer->arena->failed) return FAIL_NO_MEMORY(error);
    if (access(marker, F_OK) != 0) {
        task_warn(outer->task, "%s: the submodule is not checked out, so its old files are unknown",
                  inner.root);
        return true;
    }
    if (commit.size == 0)
        return list_paths(&inner, WORDS("ls-files", "-z", "--recurse-submodules"), &changes->added,
                          error);
    return repository_resolve(&inner, inner.commit, error) &&
           repository_restore(&inner, destination, changes, error);
}

/* Reads git's raw format: ":OLD_MODE NEW_MODE OLD_HASH NEW_HASH STATUS", NUL, the name, NUL. */
static bool read_differences(const Repository *repository, Str rest, const char *destination,
                             TreeChanges *changes, Words *names, Error *error) {
    while (str_consume(&rest, ":")) {
        Str fields = str_cut(&rest, '\0'), name = str_cut(&rest, '\0');
        Str old_mode = str_cut(&fields, ' '), new_mode = str_cut(&fields, ' ');
        bool is_new = str_is(old_mode, MODE_ABSENT);
        if (str_is(is_new ? new_mode : old_mode, MODE_SUBMODULE)) {
            if (!restore_submodule(repository, name, is_new ? STR("") : str_cut(&fields, ' '),
                                   destination, changes, error))
                return false;
            continue;
        }
        words_add(is_new ? &changes->added : &changes->restored, absolute_path(repository, name));
        if (!is_new) words_add(names, name.data);
    }
    return !names->failed || FAIL_NO_MEMORY(error);
}

bool repository_restore(const Repository *repository, const char *destination, TreeChanges *changes,
                        Error *error) {
    Str differences;
    Words names = {0};
    words_add(&changes->folders, repository->root);
    bool restored =
        run_git(repository, NULL,
                WORDS("diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=untracked",
                      repository->commit, "--"),
                &differences, error) &&
        read_differences(repository, differences, destination, changes, &names, error) &&
        (!names.list.count || check_out(repository, destination, &names, error)) &&
        list_paths(repository,
                   WORDS("ls-tree", "-z", "-r", "-d", "--name-only", repository->commit),
                   &changes->folders, error) &&
        list_paths(repository,
                   WORDS("ls-files", "-z", "--others", "--exclude-standard", "--directory"),
                   &changes->untracked, error);
    words_deinit(&names);
    bool is_whole = !changes->restored.failed && !changes->added.failed &&
                    !changes->untracked.failed && !changes->folders.failed;
    return restored && (is_whole || FAIL_NO_MEMORY(error));
}
