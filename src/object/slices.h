/* A universal file holds a whole binary, a slice, for each of several processors.
 *
 * Wherever a path is opened as an object file, FILE:ARCH names one slice, as it does for LLVM, and
 * a .dSYM folder stands for the file in it. */
#pragma once

#include "object/object.h"

#include <limits.h>

#define MAX_SLICES 32

typedef struct {
    const char *architecture; /* such as "arm64" */
    Str bytes, build_id;
} ObjectSlice;

typedef struct {
    ObjectSlice items[MAX_SLICES];
    size_t count;
} ObjectSlices;

/* What a path names. */
typedef struct {
    char file[PATH_MAX];
    const char *architecture; /* points into the path; NULL if that has none */
} ObjectPlace;

/* False if `path` is to be opened as it is, which is so for any file that exists. */
bool object_place_find(ObjectPlace *place, const char *path);

/* How to choose a slice, when the path does not. A zeroed one accepts a file that has just one. */
typedef struct {
    /* If no slice has this, the first is taken, so that the caller can say why it is refused. */
    Str build_id;
    const char *architecture; /* or NULL */
} SliceChoice;

/* As object_file_create. A slice that was chosen by its build ID has FILE:ARCH for its path. With
 * `is_sparse`, a copy may have zeroes in place of parts that are never read, and so has the wrong
 * checksum. */
ObjectFile *object_file_create_slice(const char *path, SliceChoice choice, bool copy,
                                     bool is_sparse, Error *error);

/* FILE:ARCH for each slice of a universal file, and `path` itself for anything else. The list ends
 * in NULL, and is NULL when memory runs out. */
const char **object_slice_paths(const char *path, Arena *arena);

/* For object.c. `named` is the ARCH of the path, or NULL. A file that is not universal is its own
 * slice, with no architecture. */
bool object_choose_slice(Str image, const char *named, SliceChoice choice, ObjectSlice *slice,
                         Error *error);
