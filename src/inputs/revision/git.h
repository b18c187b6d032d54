/* Asks git how a working tree differs from a commit. Only commands that write nothing in the
 * repository are used: `git diff` and `git status` would refresh its index. */
#pragma once

#include "base/task.h"
#include "inputs/toolchains/command/words.h"

typedef struct {
    const char *root; /* of the working tree, with no symbolic link in it */
    const char *commit;
    Arena *arena; /* for all the text that is returned */
    const Task *task;
} Repository;

/* Sets `root` to that of the repository that holds a folder. STRATA_NOT_FOUND if none does. */
bool repository_find(Repository *repository, const char *folder, Error *error);
/* Sets `commit` to the hash for anything that git takes as the name of one. */
bool repository_resolve(Repository *repository, const char *revision, Error *error);

/* Absolute paths, those in submodules included. */
typedef struct {
    Words restored;  /* the commit has these, and they may have been changed or deleted since */
    Words added;     /* git tracks these now, and the commit lacks them */
    Words untracked; /* git neither tracks nor ignores these; a whole folder ends in a slash */
    Words folders;   /* all that the commit has */
} TreeChanges;

void tree_changes_deinit(TreeChanges *changes);

/* Finds the changes, and writes each restored file as the commit has it, at its absolute path under
 * `destination`. That folder must have no links in it. */
bool repository_restore(const Repository *repository, const char *destination, TreeChanges *changes,
                        Error *error);
