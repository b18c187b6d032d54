#include "profile/space.h"

#include <string.h>

static size_t first_ending_after(const AddressSpace *space, uint64_t address) {
    size_t low = 0;
    for (size_t high = space->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (space->items[middle].end <= address) low = middle + 1;
        else high = middle;
    }
    return low;
}

bool space_map(AddressSpace *space, MappedRegion region) {
    if (region.start >= region.end) return true;
    if (!array_reserve(space, 2)) return false;
    MappedRegion *regions = space->items;
    size_t first = first_ending_after(space, region.start), end = first;
    while (end < space->count && regions[end].start < region.end) end++;

    /* Of the regions that it overlaps, only the first and the last can stick out. */
    MappedRegion pieces[3];
    size_t count = 0;
    if (first < end && regions[first].start < region.start) {
        pieces[count] = regions[first];
        pieces[count++].end = region.start;
    }
    pieces[count++] = region;
    if (first < end && regions[end - 1].end > region.end) {
        pieces[count] = regions[end - 1];
        pieces[count++].start = region.end;
    }
    memmove(regions + first + count, regions + end, (space->count - end) * sizeof region);
    memcpy(regions + first, pieces, count * sizeof region);
    space->count = space->count - (end - first) + count;
    return true;
}

bool space_copy(AddressSpace *to, const AddressSpace *from) {
    if (to == from) return true;
    to->count = 0;
    if (!array_reserve(to, from->count)) return false;
    if (from->count) memcpy(to->items, from->items, from->count * sizeof *to->items);
    to->count = from->count;
    return true;
}

const MappedRegion *space_find(const AddressSpace *space, uint64_t address) {
    if (!space) return NULL;
    size_t index = first_ending_after(space, address);
    return index < space->count && space->items[index].start <= address ? &space->items[index]
                                                                        : NULL;
}
