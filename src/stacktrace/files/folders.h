/* The files in the folders that a user gave, by name and by build ID. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

typedef struct NamedFile {
    const char *path;
    struct NamedFile *next; /* with the same name */
} NamedFile;

typedef struct {
    const char *path; /* of a file, or of a slice of one */
    Str build_id;
} BuiltFile;

typedef struct {
    ARRAY(const char *) files;
    StrMap by_name;
    ARRAY(BuiltFile) builds; /* once folders_read_build_ids has been called */
    bool has_build_ids;
} FolderIndex;

/* In all of these, `arena` keeps the results, and fails if memory runs out. */

bool folders_add(FolderIndex *index, const char *folder, Arena *arena, Error *error);
void folders_deinit(FolderIndex *index);
/* Opens every file, the first time. Compressed modules are left out: there may be thousands. */
void folders_read_build_ids(FolderIndex *index, Arena *arena);

/* The name that a file shares with its debug file, its compressed copy and what logs call it. */
Str module_match_name(Arena *arena, Str path);
