/* What an address may point into, judging by the values that it was computed from. */
#pragma once

#include "analysis/variables/bindings.h"

/* A part of an address that varies: `scale` times what a value is above `start`. */
typedef struct {
    int64_t scale;
    ValueId value; /* no sum with a constant; 0 if it is not one value */
    /* A counter's first value, or 0. The rest of the address is then where the loop starts, and so
     * lies in the right array. */
    int64_t start;
} IndexTerm;

/* The most that is taken to be subtracted from an index, as in `b[n - 2]` or by unrolling. */
enum { MOST_ELEMENTS_BACK = 16 };

/* A distance in bytes: a constant plus some terms. */
typedef struct {
    int64_t offset;
    IndexTerm terms[MOST_INDEXES];
    uint8_t count;
} Displacement;

/* How the object is reached, and so what it may be called. */
typedef enum {
    ROOT_UNNAMED,
    ROOT_ARGUMENT, /* through a pointer that has no name, and is passed to a parameter of that type
                    */
    ROOT_POINTER,  /* through a variable */
    ROOT_LOADED,   /* through a pointer that was loaded from memory */
    ROOT_LOCAL,    /* it is a variable on the stack */
    ROOT_GLOBAL,
    ROOT_VTABLE, /* it is the table of virtual functions of the class `object` */
} RootKind;

typedef struct {
    const DataType *object;
    Displacement displacement; /* from the object's start */
    RootKind root;
    bool is_reference;
    const Binding *binding;           /* ROOT_POINTER's */
    const VariableLocation *location; /* ROOT_POINTER's or ROOT_LOCAL's */
    ValueId loaded;
    const char *global;
} Pointer;

enum { MOST_POINTERS = 16 };

typedef struct {
    Pointer items[MOST_POINTERS];
    size_t count;
} Pointers;

/* For the sum that an operation accesses or computes, moved by `offset`. */
void pointers_of_operation(NamedFunction *function, uint32_t operation, int64_t offset,
                           Pointers *pointers);
/* Whether anything says that a value is an address, as it is used at an operation. */
bool is_pointer(NamedFunction *function, ValueId value, uint32_t operation);

/* Whether what a binding says of its value's type holds at an operation. A pointer may be cast to
 * one type on one path and to another on the next, so the binding must be on every path to it. */
bool binding_reaches(const NamedFunction *function, const Binding *binding, uint32_t operation);

/* indexes.c */

/* Adds `scale` times a value. False if that makes it no distance within one object. */
bool displacement_add(NamedFunction *function, Displacement *displacement, ValueId value,
                      int64_t scale, uint32_t operation);
/* The same for the product that an ACTION_PRODUCT computes, without its `plus`. */
bool displacement_add_product(NamedFunction *function, Displacement *displacement,
                              const MachineOperation *product, int64_t scale, uint32_t operation);
void displacement_add_term(Displacement *displacement, IndexTerm term);
/* An integer variable that is `value` plus its `delta`, and has that name at the operation. */
const Binding *integer_variable_of(const NamedFunction *function, ValueId value,
                                   uint32_t operation);

/* The values that flow into a phi from outside the cycles that it is in. */
enum { MOST_SOURCES = 12 };

typedef struct {
    struct {
        ValueId value;  /* no sum with a constant; 0 for a constant */
        int64_t offset; /* the phi is the value plus this, plus some multiple of the stride */
        uint32_t operation;
    } items[MOST_SOURCES];
    size_t count;
    uint64_t stride; /* 0 if no cycle changes it */
} PhiSources;

/* False if `phi` is none, or has too many. */
bool phi_find_sources(NamedFunction *function, ValueId phi, PhiSources *sources);

static inline uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Counts a step against the function's bounds on time and on recursion. If it is true, call
 * function_leave afterwards. */
static inline bool function_enter(NamedFunction *function) {
    enum { MAX_DEPTH = 48 };
    if (function->depth == MAX_DEPTH || function->work_left == 0) return false;
    function->work_left--;
    function->depth++;
    return true;
}

static inline void function_leave(NamedFunction *function) {
    function->depth--;
}
