/* Finds what can name the code of a recorded file today: the very binary that ran, a copy of it in
 * perf's cache, or a list of symbols. */
#pragma once

#include "profile/name_list.h"
#include "profile/recording.h"
#include "symbolize/module.h"

typedef struct {
    const Recording *recording;
    const char *profile_path;
    const char *const *debug_folders; /* NULL, or ends in NULL */
    strata_symbolizer *symbolizer;
    const Task *task;
    NameList running_kernel;
    bool has_read_running_kernel;
    Arena arena; /* `failed` says that memory ran out */
} CodeFinder;

void code_finder_deinit(CodeFinder *finder);

/* It has a module, or names, or neither. It lasts as long as the finder; deinit `own_names`. */
typedef struct {
    Module *module;
    const char *path; /* the module's */
    const NameList *names;
    uint64_t shift; /* how far the kernel was from where its symbols say */
    bool rebuilt, is_doubtful;
    NameList own_names;
} FoundCode;

/* Warns of a file that was rebuilt, and of one that is missing if `matters`. */
void code_finder_find(CodeFinder *finder, const RecordedFile *file, bool matters, FoundCode *code);
