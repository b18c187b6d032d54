/* The shapes of an entry in the procedure linkage table, for each processor and linker. */
#pragma once

#include "object/object.h"

typedef struct {
    uint64_t slot; /* what it jumps through */
    size_t size;   /* of the instructions up to that jump; 0 if this is no entry */
    size_t room;   /* the most that it may take, with its padding and its part for lazy binding */
} PltEntry;

/* Entries start at multiples of this from the start of their section. */
#define PLT_ALIGNMENT 4

/* Reads `code`, which is at `address`, as an entry. */
PltEntry plt_decode(const ObjectFile *file, uint64_t address, Str code);

/* On x86 with indirect branch tracking, the part of an entry that binds it lazily stands apart. */
#define PLT_LAZY_PART_SIZE 16
bool plt_is_lazy_part(const ObjectFile *file, Str code);
