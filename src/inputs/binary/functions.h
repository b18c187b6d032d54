/* A binary's functions: its code symbols, tied to their aliases and cold parts. */
#pragma once

#include "symbolize/module.h"

typedef struct BinaryFunction {
    const char *name;
    uint64_t address, size;
    struct BinaryFunction *first_alias; /* the same for every name of an address; may be itself */
    struct BinaryFunction *next_alias;
    /* These two are set only on a first alias. */
    struct BinaryFunction *owner;     /* the function that a cold part belongs to */
    struct BinaryFunction *next_part; /* a function's first cold part, or a part's next */
    bool is_hidden;                   /* a label within a function, or padding before one */
} BinaryFunction;

typedef struct {
    /* One for each symbol, then those that only the unwind tables know, by address. */
    ARRAY(BinaryFunction) all;
    const SymbolMap *symbols;
    Arena arena;
} FunctionTable;

/* False when memory runs out. */
bool function_table_init(FunctionTable *functions, Module *module);
void function_table_deinit(FunctionTable *functions);

/* The first alias of the function or cold part that holds an address, or NULL. */
const BinaryFunction *function_table_at(const FunctionTable *functions, uint64_t address);

/* The first alias of the function that a name or a part belongs to. */
static inline const BinaryFunction *binary_function_whole(const BinaryFunction *function) {
    return function->first_alias->owner ? function->first_alias->owner : function->first_alias;
}

/* The alias that people know best: `malloc` rather than `__libc_malloc`. Among equals it is
 * `preferred`, which may be NULL. */
const BinaryFunction *binary_function_best_alias(const BinaryFunction *function,
                                                 const char *preferred);

/* True once for each function: for its first alias, and not for its cold parts. */
static inline bool binary_function_is_listed(const BinaryFunction *function) {
    return binary_function_whole(function) == function &&
           !binary_function_best_alias(function, NULL)->is_hidden;
}
