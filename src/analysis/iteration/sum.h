/* Linear sums of an iteration's nodes. Their arithmetic wraps, as the machine's does. */
#pragma once

#include "base/common.h"

enum { MOST_TERMS = 4 };

typedef struct {
    uint32_t node;
    int64_t factor;
} NodeTerm;

/* A value: a constant, and multiples of nodes, which are sorted. */
typedef struct {
    NodeTerm terms[MOST_TERMS];
    uint32_t count;
    int64_t offset;
} NodeSum;

static inline NodeSum sum_of_node(uint32_t node) {
    return (NodeSum){{{node, 1}}, .count = 1};
}

static inline int64_t multiply_add(int64_t sum, int64_t value, int64_t factor) {
    return (int64_t)((uint64_t)sum + (uint64_t)value * (uint64_t)factor);
}

/* Adds a multiple of another. False if there is no room for the terms. */
bool sum_add(NodeSum *sum, const NodeSum *other, int64_t factor);
/* Whether two values differ only by a constant. */
bool sums_have_same_terms(const NodeSum *first, const NodeSum *second);
