/* A universal file holds a whole binary, a slice, for each of several processors.
 *
 * Wherever a path is opened as an object file, FILE:ARCH names one slice, as it does for LLVM, and
 * a .dSYM folder stands for the file in it. */
#pragma once

#include "object/object.h"

#define MAX_SLICES 32

typedef struct {
    const char *architecture; /* such as "arm64" */
    Str bytes, build_id;
} ObjectSlice;

typedef struct {
    ObjectSlice items[MAX_SLICES];
    size_t count;
} ObjectSlices;
