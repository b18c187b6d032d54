#include "base/range_map.h"

#define INSERTION_SORT_LIMIT 40
#define RADIX 256

void range_builder_deinit(RangeMapBuilder *builder) {
    array_deinit(&builder->ranges);
    array_deinit(&builder->spare);
    array_deinit(&builder->open);
    array_deinit(&builder->values);
    array_deinit(&builder->starts);
}

static void insertion_sort(Range *ranges, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Range moving = ranges[i];
        size_t slot = i;
        for (; slot && ranges[slot - 1].start > moving.start; slot--)
            ranges[slot] = ranges[slot - 1];
        ranges[slot] = moving;
    }
}

static void distribute(const Range *from, Range *to, size_t count, unsigned shift) {
    uint32_t next[RADIX] = {0};
    for (size_t i = 0; i < count; i++) next[from[i].start >> shift & (RADIX - 1)]++;
    for (uint32_t digit = 0, before = 0; digit < RADIX; digit++) {
        uint32_t here = next[digit];
        next[digit] = before;
        before += here;
    }
    for (size_t i = 0; i < count; i++) to[next[from[i].start >> shift & (RADIX - 1)]++] = from[i];
}

void ranges_sort(Range *ranges, Range *spare, size_t count) {
    if (count <= INSERTION_SORT_LIMIT) {
        insertion_sort(ranges, count);
        return;
    }
    uint64_t varying_bits = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying_bits |= ranges[i].start ^ ranges[0].start;
        sorted &= ranges[i - 1].start <= ranges[i].start;
    }
    if (sorted) return;

    Range *from = ranges;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((varying_bits >> shift & (RADIX - 1)) == 0) continue;
        Range *to = from == ranges ? spare : ranges;
        distribute(from, to, count, shift);
        from = to;
    }
    if (from != ranges) memcpy(ranges, from, count * sizeof *ranges);
}

/* `open` is a heap of the ranges that have started, by index, with the winner on top. */
static bool outranks(const RangeMapBuilder *builder, uint32_t a, uint32_t b) {
    const Range *ranges = builder->ranges.items;
    return ((uint64_t)ranges[a].rank << 32 | a) > ((uint64_t)ranges[b].rank << 32 | b);
}

static void open_range(RangeMapBuilder *builder, uint32_t index) {
    uint32_t *heap = builder->open.items;
    size_t slot = builder->open.count++;
    for (; slot && outranks(builder, index, heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        heap[slot] = heap[(slot - 1) / 2];
    heap[slot] = index;
}

static void close_winner(RangeMapBuilder *builder) {
    uint32_t *heap = builder->open.items;
    size_t count = --builder->open.count;
    size_t slot = 0;
    for (size_t child = 1; child < count; slot = child, child = 2 * child + 1) {
        if (child + 1 < count && outranks(builder, heap[child + 1], heap[child])) child++;
        if (outranks(builder, heap[count], heap[child])) break;
        heap[slot] = heap[child];
    }
    heap[slot] = heap[count];
}

static const Range *winner(const RangeMapBuilder *builder) {
    return builder->open.count ? &builder->ranges.items[builder->open.items[0]] : NULL;
}

/* The winner can change only where a range starts or where the winner ends. */
static void sweep(RangeMapBuilder *builder) {
    const Range *ranges = builder->ranges.items;
    size_t count = builder->ranges.count;
    uint32_t current = RANGE_NONE;
    for (uint32_t next = 0; next < count || winner(builder);) {
        uint64_t address = next < count ? ranges[next].start : UINT64_MAX;
        if (winner(builder)) address = MIN(address, winner(builder)->end);
        while (winner(builder) && winner(builder)->end <= address) close_winner(builder);
        while (next < count && ranges[next].start == address) open_range(builder, next++);

        uint32_t value = winner(builder) ? winner(builder)->value : RANGE_NONE;
        if (value == current) continue;
        builder->starts.items[builder->starts.count++] = address;
        builder->values.items[builder->values.count++] = current = value;
    }
}

bool range_builder_finish(RangeMapBuilder *builder, Arena *arena, RangeMap *map) {
    size_t count = builder->ranges.count;
    *map = (RangeMap){0};
    bool built = !builder->failed && count < RANGE_NONE && array_reserve(&builder->spare, count) &&
                 array_reserve(&builder->open, count) &&
                 array_reserve(&builder->starts, 2 * count) &&
                 array_reserve(&builder->values, 2 * count);
    if (built && count) {
        ranges_sort(builder->ranges.items, builder->spare.items, count);
        sweep(builder);
        map->starts = arena_copy(arena, builder->starts.items, builder->starts.count);
        map->values = arena_copy(arena, builder->values.items, builder->values.count);
        built = map->starts && map->values;
        map->count = built ? builder->starts.count : 0;
    }
    builder->ranges.count = builder->starts.count = builder->values.count = 0;
    builder->failed = false;
    return built;
}
