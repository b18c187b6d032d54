/* The changes that may get a loop vectorised, and which of them suit a loop. */
#pragma once

#include "base/arena.h"
#include "base/text/source.h"

#include <strata/why.h>

/* In the order that a change names them. The later ones ask more of the user. */
typedef enum {
    REMEDY_LEVEL_2,
    REMEDY_DYNAMIC_COST,
    REMEDY_LEVEL_3,
    REMEDY_ENABLE,
    REMEDY_NEWER_CPU,
    REMEDY_WIDER_CPU,
    REMEDY_WIDEST_CPU,
    REMEDY_NO_ERRNO,
    REMEDY_NO_TRAPS,
    REMEDY_COMPLEX_RANGE,
    REMEDY_FINITE,
    REMEDY_REORDER,
    REMEDY_VECTOR_LIBRARY,
    REMEDY_FAST_MATH,
    REMEDY_IGNORE_COST,
    REMEDY_FORCE,       /* a pragma that overrides costs and the order of sums */
    REMEDY_RESTRICT,    /* on the function's parameters */
    REMEDY_INDEPENDENT, /* a pragma that denies all dependences */
    REMEDY_SIMD,        /* OpenMP's, which does both */
    REMEDY_OTHER_COMPILER,
    REMEDY_COUNT,
} RemedyKind;

typedef uint32_t RemedySet;
#define REMEDY_BIT(name) ((RemedySet)1 << REMEDY_##name)

#define REMEDIES_THAT_DENY_DEPENDENCES (REMEDY_BIT(INDEPENDENT) | REMEDY_BIT(SIMD))
#define REMEDIES_IN_SOURCE \
    (REMEDY_BIT(FORCE) | REMEDY_BIT(RESTRICT) | REMEDIES_THAT_DENY_DEPENDENCES)
#define REMEDIES_OF_CPU (REMEDY_BIT(NEWER_CPU) | REMEDY_BIT(WIDER_CPU) | REMEDY_BIT(WIDEST_CPU))

enum { CPU_REMEDY_COUNT = REMEDY_WIDEST_CPU - REMEDY_NEWER_CPU + 1, MAX_RESTRICTED = 4 };

typedef struct {
    RemedySet available; /* with the loop's own compiler */
    RemedySet portable;  /* those of them that the other compiler has too */
    RemedySet first;     /* those that its causes call for */
    const char *cpu_flags[CPU_REMEDY_COUNT], *cpu_needs[CPU_REMEDY_COUNT];
    const char *other_compiler;
    strata_insertion pragma; /* with no text */
    strata_insertion restricts[MAX_RESTRICTED];
    const char *restricted[MAX_RESTRICTED]; /* their names */
    size_t restrict_count;
} RemedyChoice;

struct ExplainedLoop;

/* Fills in the loop's `choice`. */
void choose_remedies(struct ExplainedLoop *loop, SourceFiles *sources, Arena *arena);
/* The remedies that one includes, as -O3 does -O2. */
RemedySet remedy_parts(RemedyKind kind);
/* The flags or the pragma of one member of a set. */
const char *remedy_text(const struct ExplainedLoop *loop, RemedySet set, RemedyKind kind);
/* What it risks in any loop, or NULL. */
const char *remedy_risk(RemedyKind kind, strata_safety *safety);

/* In source_edits.c: where the loop's pragma and its `restrict`s would go, if anywhere. */
void find_source_edits(struct ExplainedLoop *loop, SourceFiles *sources);
