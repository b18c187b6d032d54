/* A profile's source lines as their author counts them: the samples in an inlined library function
 * go to the line that called it. */
#pragma once

#include "profile/profile.h"

typedef struct {
    strata_hot_line line;
    uint64_t weight;
    /* The innermost frame of its hottest address, if that is a library's; else NULL. */
    const LocationFrame *library;
    uint64_t hottest_weight;
} OwnLine;

typedef ARRAY(OwnLine) OwnLines;

/* Fills in an empty array, hottest first. False when memory runs out. */
bool own_lines_find(OwnLines *lines, const Profile *profile);
