/* Public structs that begin with their size, so that a later release can add members to them. The
 * caller's may be shorter than ours, and no byte past its end may be touched. */
#pragma once

#include "base/common.h"

/* Copies a caller's struct, which may be NULL. Members that it lacks become zero. */
void copy_sized_struct(void *ours, size_t our_size, const void *theirs);
/* Fills in as many members of a caller's struct as it has, and leaves its `size` alone. */
void fill_sized_struct(void *theirs, const void *ours, size_t our_size);
