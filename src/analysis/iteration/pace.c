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

double pace_ratio(LoopPace pace, LoopPace other) {
    bool agrees = other.least && pace.least * other.most == pace.most * other.least;
    return agrees ? (double)pace.least / (double)other.least : 0;
}
