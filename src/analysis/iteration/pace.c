#include "analysis/iteration/pace.h"

/* 0 if the address does not move by a known amount. */
static uint64_t stride_of(const Iteration *iteration, const IterationAccess *access) {
    int64_t step;
    iteration_variation(iteration, &access->address, &step);
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

LoopPace iteration_pace(const Iteration *iteration) {
    LoopPace pace = {0};
    for (size_t i = 0; i < iteration->accesses.count; i++) {
        uint64_t stride = stride_of(iteration, &iteration->accesses.items[i]);
        if (stride && (!pace.least || stride < pace.least)) pace.least = stride;
        pace.most = MAX(pace.most, stride);
    }
    return pace;
}

static uint64_t common_divisor(uint64_t first, uint64_t second) {
    return second ? common_divisor(second, first % second) : first;
}

/* Whether two accesses could be an unroller's copies of one. Compilers give one line and column to
 * all of a macro, so what a macro repeats counts as unrolled too, on both sides of a comparison. */
static bool are_copies(const Iteration *iteration, const IterationAccess *first,
                       const IterationAccess *second) {
    const Line *lines = iteration->listing->lines.items;
    return lines[first->line].position == lines[second->line].position &&
           (first->result == STRATA_NONE) == (second->result == STRATA_NONE) &&
           sums_have_same_terms(&first->address, &second->address);
}

/* How many copies an access has, if they are spread evenly over its stride; else 1. */
static uint64_t count_copies(const Iteration *iteration, const IterationAccess *access) {
    uint64_t stride = stride_of(iteration, access), spacing = stride, count = 0;
    for (size_t i = 0; i < iteration->accesses.count; i++) {
        const IterationAccess *other = &iteration->accesses.items[i];
        if (!are_copies(iteration, access, other)) continue;
        int64_t low = MIN(access->address.offset, other->address.offset);
        int64_t high = MAX(access->address.offset, other->address.offset);
        spacing = common_divisor(spacing, (uint64_t)high - (uint64_t)low);
        count++;
    }
    return count >= stride / spacing ? stride / spacing : 1;
}

uint64_t iteration_unrolling(const Iteration *iteration) {
    uint64_t copies = 0;
    for (size_t i = 0; i < iteration->accesses.count; i++) {
        const IterationAccess *access = &iteration->accesses.items[i];
        if (stride_of(iteration, access)) copies = MAX(copies, count_copies(iteration, access));
    }
    return copies && iteration_pace(iteration).least % copies == 0 ? copies : 0;
}

double pace_ratio(LoopPace pace, LoopPace other) {
    bool agrees = other.least && pace.least * other.most == pace.most * other.least;
    return agrees ? (double)pace.least / (double)other.least : 0;
}
