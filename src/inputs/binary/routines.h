/* A binary's functions: its code symbols, tied to their aliases and cold parts. */
#pragma once

#include "symbolize/module.h"

typedef struct Routine {
    const char *name;
    uint64_t address, size;
    struct Routine *first_alias; /* the same for every name of an address; may be itself */
    struct Routine *next_alias;
    /* These two are set only on a first alias. */
    struct Routine *owner;     /* the function that a cold part belongs to */
    struct Routine *next_part; /* a function's first cold part, or a part's next */
    bool is_hidden;            /* a label within a function, or padding before one */
} Routine;

typedef struct {
    /* One for each symbol, then those that only the unwind tables know, by address. */
    ARRAY(Routine) all;
    const SymbolMap *symbols;
    Arena arena;
} Routines;

/* False when memory runs out. */
bool routines_init(Routines *routines, Module *module);
void routines_deinit(Routines *routines);

/* The first alias of the function or cold part that holds an address, or NULL. */
const Routine *routine_at(const Routines *routines, uint64_t address);

/* The first alias of the function that a name or a part belongs to. */
static inline const Routine *routine_whole(const Routine *routine) {
    return routine->first_alias->owner ? routine->first_alias->owner : routine->first_alias;
}

/* The alias that people know best: `malloc` rather than `__libc_malloc`. Among equals it is
 * `preferred`, which may be NULL. */
const Routine *routine_best_alias(const Routine *routine, const char *preferred);

/* True once for each function: for its first alias, and not for its cold parts. */
static inline bool routine_is_listed(const Routine *routine) {
    return routine_whole(routine) == routine && !routine_best_alias(routine, NULL)->is_hidden;
}
