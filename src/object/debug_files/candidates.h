/* The paths at which a debug file may be, and trying them in turn. For the object formats. */
#pragma once

#include "base/array.h"
#include "object/debug_files/debug_files.h"

/* Set `search`, and zero the rest. A path that can't be made for want of memory is left out. */
typedef struct {
    Arena arena;
    ARRAY(const char *) paths;
    const DebugSearch *search;
    Str build_id; /* chooses among a candidate's slices */
} CandidatePaths;

void candidates_add(CandidatePaths *candidates, const char *path);
void candidates_add_inside(CandidatePaths *candidates, Str folder, Str path);
/* Adds `path` below each debug folder, even if it is absolute. */
void candidates_add_under_debug_folders(CandidatePaths *candidates, const char *path);
void candidates_add_by_build_id(CandidatePaths *candidates, Str id);

/* Where a file really is. Its links are relative to that, which a symbolic link hides. */
Str candidates_real_path(CandidatePaths *candidates, const ObjectFile *file);

/* Offers each distinct file once, until one is accepted, and frees the candidates. */
bool candidates_offer(CandidatePaths *candidates, CandidateTaker *take, void *context);

typedef bool CandidateCheck(void *context, const ObjectFile *candidate);

/* The first candidate that passes the check, else the servers' file for `build_id`, if that does.
 * Frees the candidates. */
ObjectFile *candidates_choose(CandidatePaths *candidates, Str build_id, CandidateCheck *check,
                              void *context);

/* NULL, with a warning, if it can't be opened. */
ObjectFile *debug_file_open(const char *path, const DebugSearch *search);
