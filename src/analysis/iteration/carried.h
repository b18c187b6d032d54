/* The values that one iteration of a loop hands to the next, other than its counters. */
#pragma once

#include "analysis/iteration/iteration.h"

typedef enum {
    CARRIED_OTHER, /* such as a sum of integers, which vectors can do */
    CARRIED_FLOAT_SUM,
    CARRIED_FLOAT_PRODUCT,
    CARRIED_FLOAT_EXTREME, /* the least or the greatest so far */
    CARRIED_RECURRENCE,    /* each is needed, or its formula can't be split up */
    CARRIED_POSITION,      /* it decides which memory is used, and moves on unevenly */
    CARRIED_LINK,          /* it is loaded from an address that comes from itself */
    CARRIED_PREVIOUS,      /* it is used in the next iteration, but not to make the next */
} CarriedKind;

typedef struct {
    CarriedKind kind;
    const char *name; /* the listing's, or NULL */
    uint32_t store; /* a line that writes it, or something made of it, to memory; or STRATA_NONE */
    /* Another carried value is worked out from it as it runs, so vectors can't just do its total.
     */
    bool feeds_another;
    const char *fed; /* the name of that one, or NULL */
    uint32_t holder;
    bool takes_in_data;
} CarriedValue;

typedef ARRAY(CarriedValue) CarriedValues;

/* False when memory runs out. */
bool find_carried_values(const Iteration *iteration, CarriedValues *values);

static inline bool carried_is_float_reduction(const CarriedValue *value) {
    return value->kind >= CARRIED_FLOAT_SUM && value->kind <= CARRIED_FLOAT_EXTREME;
}
