/* The diff of two listings: its rows, and what became of each function. */
#pragma once

#include "base/task.h"
#include "reports/diff/pairing.h"

#include <strata/compare.h>

typedef struct strata_diff Diff;
typedef strata_diff_row DiffRow;
typedef strata_change Change;

struct strata_diff {
    const Listing *listings[SIDE_COUNT];
    ARRAY(DiffRow) rows;
    ARRAY(Change) changes;
    const char *mirrors[SIDE_COUNT]; /* see revision_mirror */
    Arena arena;
    bool failed; /* memory ran out */
};

/* A file's path in the working tree, for one that a revision's listing has in its mirror. */
const char *diff_real_path(const Diff *diff, size_t side, const char *file);

static inline uint32_t row_line(const DiffRow *row, size_t side) {
    return side == BEFORE ? row->before : row->after;
}

/* Compares the given pairs of sections, and has a change for each. */
Diff *diff_create(const Listing *before, const Listing *after, const Pair *pairs, size_t count,
                  const AddressClasses *classes, const strata_diff_options *options,
                  const Task *task, Error *error);

/* callees.c: puts the unnamed functions that two listings refer to in classes by their code, if the
 * options give the inputs. */
bool classify_callees(const Listing *listings[SIDE_COUNT], const strata_diff_options *options,
                      AddressClasses *classes, const Task *task, Error *error);

void diff_add_row(Diff *diff, strata_row_kind kind, uint32_t before, uint32_t after,
                  const char *reason);

/* diff_ir.c: SSA programs have a diff of their own, which follows values. */
bool parts_have_comparable_ir(const Part parts[SIDE_COUNT]);
bool diff_add_ir_rows(Diff *diff, const Part parts[SIDE_COUNT], const Task *task, Error *error);
