/* The list of functions that changed. */
#pragma once

#include "reports/diff/loops/changes.h"

typedef struct strata_change_list ChangeList;

struct strata_change_list {
    ARRAY(Change) changes;
    size_t same_count;
    strata_change_totals totals;
    strata_coverage coverages[SIDE_COUNT];
    Arena arena; /* `failed` says that memory ran out */
};

/* Adds a copy of one of a diff's changes. A function that is the same is only counted. */
void change_list_add(ChangeList *list, Change change);
/* Gives changes that share a name their `origin`. False if memory has run out, now or before. */
bool change_list_name_origins(ChangeList *list);
void change_list_sort(ChangeList *list);
