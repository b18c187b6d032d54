/* Lays a function's branches out as arrows, each in a lane of a gutter. The terminal and the page
 * both draw from this. */
#pragma once

#include "listing/listing.h"

#define MAX_LANES 8
#define NO_LANE UINT8_MAX

/* All the branches to one line share an arrow. */
typedef struct {
    uint32_t target, top, bottom; /* lines */
    uint8_t lane;                 /* counted from the text; with NO_LANE, only its ends are drawn */
    bool repeats_loop;            /* one of its branches is a loop's back edge */
} Arrow;

typedef struct {
    uint32_t from, to; /* lines */
    uint32_t arrow;    /* STRATA_NONE if the line that it goes to is hidden */
} ArrowBranch;

/* A zeroed one is empty, and one may be used for many functions in turn. */
typedef struct {
    ARRAY(Arrow) arrows;
    ARRAY(ArrowBranch) branches; /* in the order of their lines; one line may have several */
    unsigned lane_count;         /* at least 1 if there is any branch */
} ArrowLayout;

/* The lines of one function, with its cold parts and its data. */
typedef struct {
    const Listing *listing;
    uint32_t first, count;
    const bool *hidden; /* for each of them, whether it is left out; NULL if none is */
} FunctionLines;

static inline bool line_is_hidden(const FunctionLines *lines, uint32_t line) {
    return lines->hidden && lines->hidden[line - lines->first];
}

/* False when memory runs out. */
bool arrow_layout_find(ArrowLayout *layout, const FunctionLines *lines);
void arrow_layout_deinit(ArrowLayout *layout);
