/* Maps addresses to numbers. Built from ranges that may overlap; asked by one binary search. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

#define RANGE_NONE UINT32_MAX

typedef struct {
    uint64_t start, end;
    uint32_t value;
    /* Of ranges that overlap, the highest rank wins, then the latest start, then the last added. */
    uint32_t rank;
} Range;

/* values[i] holds from starts[i] up to starts[i + 1]. The last value is RANGE_NONE. */
typedef struct {
    const uint64_t *starts;
    const uint32_t *values;
    size_t count;
} RangeMap;

/* A zeroed builder is empty. It keeps its storage from one map to the next. */
typedef struct {
    ARRAY(Range) ranges, spare;
    ARRAY(uint32_t) open, values;
    ARRAY(uint64_t) starts;
    bool failed;
} RangeMapBuilder;

void range_builder_deinit(RangeMapBuilder *builder);

static inline void range_builder_add(RangeMapBuilder *builder, Range range) {
    if (range.start < range.end && !array_push(&builder->ranges, range)) builder->failed = true;
}

/* Makes a map of what was added, and empties the builder. False when memory ran out. */
bool range_builder_finish(RangeMapBuilder *builder, Arena *arena, RangeMap *map);

/* How many of `count` sorted numbers are at or below `key`. It has no branch to mispredict. */
static inline size_t count_at_or_below(const uint64_t *sorted, size_t count, uint64_t key) {
    if (count == 0) return 0;
    const uint64_t *first = sorted;
    for (; count > 1; count -= count / 2) first += first[count / 2] <= key ? count / 2 : 0;
    return (size_t)(first - sorted) + (*first <= key);
}

static inline uint32_t range_map_find(const RangeMap *map, uint64_t address) {
    size_t passed = count_at_or_below(map->starts, map->count, address);
    return passed ? map->values[passed - 1] : RANGE_NONE;
}

/* As range_map_find, but first tries where the last search with this `hint` ended. A hint may start
 * with any value. */
static inline uint32_t range_map_find_near(const RangeMap *map, uint64_t address, size_t *hint) {
    size_t passed = *hint;
    if (passed == 0 || passed >= map->count ||
        address - map->starts[passed - 1] >= map->starts[passed] - map->starts[passed - 1])
        *hint = passed = count_at_or_below(map->starts, map->count, address);
    return passed ? map->values[passed - 1] : RANGE_NONE;
}

/* Lowers `until` to the first address after `address` at which the value changes. */
static inline void range_map_limit(const RangeMap *map, uint64_t address, uint64_t *until) {
    size_t passed = count_at_or_below(map->starts, map->count, address);
    if (passed < map->count) *until = MIN(*until, map->starts[passed]);
}

/* As range_map_limit, for the address that range_map_find_near was last given with this `hint`. */
static inline void range_map_limit_near(const RangeMap *map, size_t hint, uint64_t *until) {
    if (hint < map->count) *until = MIN(*until, map->starts[hint]);
}

/* Sorts by start, keeping the order of equals. `spare` has room for `count` ranges. */
void ranges_sort(Range *ranges, Range *spare, size_t count);
