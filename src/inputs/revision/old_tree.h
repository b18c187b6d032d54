/* The files of a project as they were at a commit: a mirror that has them, and the list of those
 * that differ from today's. Whatever git does not track is the same as today. */
#pragma once

#include "inputs/revision/git.h"
#include "inputs/revision/mirror.h"

typedef enum {
    FILE_UNCHANGED,
    FILE_EDITED,
    FILE_DELETED,
    FILE_ADDED,
} FileChange;

typedef struct {
    Repository repository;
    const char *short_commit;
    Mirror mirror;
    Words changed;           /* real paths */
    StrMap changes;          /* a FileChange for each of those */
    Words untracked;         /* as in TreeChanges */
    bool has_changed_folder; /* a link to a folder was changed, and so perhaps any path */
    StrMap real_folders;     /* for old_tree_real_path */
    Arena arena;
} OldTree;

/* Uses the repository of the first of `folders` that is in one. Deinit it either way. */
bool old_tree_init(OldTree *tree, const char *const *folders, const char *revision,
                   const Task *task, Error *error);
void old_tree_deinit(OldTree *tree);

/* A path with no links in its folder. The file need not exist. For one thread; empty if memory runs
 * out. */
const char *old_tree_real_path(OldTree *tree, Str folder, Str name);

/* These take real paths. */
FileChange old_tree_change(const OldTree *tree, const char *path);
bool old_tree_holds(const OldTree *tree, const char *path);
/* Appends a file's text at the commit. False if it had none. */
bool old_tree_read(OldTree *tree, const char *path, Buffer *text);
