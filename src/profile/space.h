/* A process's code at one moment of a recording. A zeroed AddressSpace is empty. */
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t start, end;
    uint64_t slide; /* an address, less this, is an offset in the file */
    uint32_t file;
} MappedRegion;

/* Sorted, and apart. */
typedef ARRAY(MappedRegion) AddressSpace;

/* Maps a region over whatever was there. These are false when memory runs out. */
bool space_map(AddressSpace *space, MappedRegion region);
bool space_copy(AddressSpace *to, const AddressSpace *from);

/* NULL if nothing is at `address`, or `space` is NULL. */
const MappedRegion *space_find(const AddressSpace *space, uint64_t address);

static inline bool region_holds(const MappedRegion *region, uint64_t address) {
    return address >= region->start && address < region->end;
}
