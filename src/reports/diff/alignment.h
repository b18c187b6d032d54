/* The items of two shapes, side by side. */
#pragma once

#include "reports/diff/shape/shape.h"

enum { BEFORE, AFTER, SIDE_COUNT };

typedef struct {
    uint32_t items[SIDE_COUNT]; /* STRATA_NONE on a side that has none */
    KeyLevel level;             /* at which the two are alike; KEY_COUNT if at none */
    const char *reason;         /* why they differ although their text is alike, or NULL */
} AlignmentStep;

/* Which addresses with no name stand for the same thing on the two sides: those in one class. */
typedef struct {
    Map by_address[SIDE_COUNT];
    const char *reason; /* for a row whose addresses are not in one */
} AddressClasses;

void address_classes_deinit(AddressClasses *classes);
/* Whether two addresses are in one class. They also agree if neither has a class. */
bool address_classes_agree(const AddressClasses *classes, uint64_t before, uint64_t after);

/* A zeroed one is empty, and one may be used for many pairs of functions. */
typedef struct {
    const AddressClasses *classes; /* may be NULL */
    Arena *arena;                  /* for the reasons that are not static */
    Shape shapes[SIDE_COUNT];
    ARRAY(AlignmentStep) steps;
    size_t code_steps;                   /* those before the data's */
    ARRAY(uint32_t) step_of[SIDE_COUNT]; /* for each item, and one past the last */
} Alignment;

void alignment_deinit(Alignment *alignment);

/* Finds the steps for the two shapes. False when memory runs out. */
bool alignment_find(Alignment *alignment);
/* registers.c: gives a reason to each step whose registers do not hold the same values on the two
 * sides. False when memory runs out. */
bool alignment_check_registers(Alignment *alignment, const Convention *convention);

/* Whether the two items have the same text, and so the same kinds of uses. */
static inline bool step_is_paired(const AlignmentStep *step) {
    return step->level <= KEY_TEXT;
}
