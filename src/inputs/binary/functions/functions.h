/* The functions that a binary itself declares: its code symbols, tied to their aliases and cold
 * parts, and if it is stripped, those of its unwind tables. inference.h finds the rest. */
#pragma once

#include "inputs/binary/image.h"

typedef enum {
    ORIGIN_DECLARED,
    ORIGIN_INFERRED,     /* from the calls and pointers to it */
    ORIGIN_UNIDENTIFIED, /* it is no known function, but the code that lies between them */
} FunctionOrigin;

typedef struct BinaryFunction {
    const char *name;
    uint64_t address, size;
    struct BinaryFunction *first_alias; /* the same for every name of an address; may be itself */
    struct BinaryFunction *next_alias;
    /* These two are set only on a first alias. */
    struct BinaryFunction *owner;     /* the function that a cold part belongs to */
    struct BinaryFunction *next_part; /* a function's first cold part, or a part's next */
    bool is_hidden;                   /* a label within a function, or padding before one */
    uint8_t origin;                   /* a FunctionOrigin */
    uint8_t mode;                     /* a Mode; for a declared function, ask the image instead */
} BinaryFunction;

typedef struct {
    /* One for each symbol, then those that only the unwind tables know, by address. */
    ARRAY(BinaryFunction) all;
    const SymbolMap *symbols;
    bool is_stripped;
    Arena arena;
} FunctionTable;

/* False when memory runs out. */
bool function_table_init(FunctionTable *functions, Module *module, const Image *image);
void function_table_deinit(FunctionTable *functions);

/* The first alias of the function or cold part that holds an address, or NULL. */
const BinaryFunction *function_table_at(const FunctionTable *functions, uint64_t address);

/* The one that holds an address, among some that are sorted and don't overlap; or NULL. */
const BinaryFunction *binary_function_search(const BinaryFunction *functions, size_t count,
                                             uint64_t address);

/* Steps through rising addresses, to tell what is in a function from what is not. */
typedef struct {
    const FunctionTable *table;
    size_t next_range; /* of the symbols' */
    size_t next_declared;
} FunctionWalk;

FunctionWalk function_walk_from(const FunctionTable *table, uint64_t address);
/* Whether `address` is in a function. The same holds at least up to `*until`. */
bool function_walk_next(FunctionWalk *walk, uint64_t address, uint64_t *until);

/* The bytes of a function or a cold part, as far as the file holds them. */
static inline Str binary_function_code(const Image *image, const BinaryFunction *part) {
    return str_take(image_bytes(image, part->address), part->size);
}

/* As image_mode, for an address in `part`. */
static inline Mode binary_function_mode(const Image *image, const BinaryFunction *part,
                                        uint64_t address, uint64_t *until) {
    return part->origin == ORIGIN_DECLARED || !image->lacks_mapping_symbols
               ? image_mode(image, address, until)
               : (Mode)part->mode;
}

/* The first alias of the function that a name or a part belongs to. */
static inline const BinaryFunction *binary_function_whole(const BinaryFunction *function) {
    return function->first_alias->owner ? function->first_alias->owner : function->first_alias;
}

/* The alias that people know best: `malloc` rather than `__libc_malloc`. `preferred` is what the
 * debug information calls the function, or NULL: functions that were folded into that one come
 * last. */
const BinaryFunction *binary_function_best_alias(const BinaryFunction *function,
                                                 const char *preferred);

/* True once for each function: for its first alias, and not for its cold parts. */
static inline bool binary_function_is_listed(const BinaryFunction *function) {
    return binary_function_whole(function) == function &&
           !binary_function_best_alias(function, NULL)->is_hidden;
}
