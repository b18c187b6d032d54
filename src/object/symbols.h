/* Symbol tables: entry by entry, and by address. */
#pragma once

#include "base/range_map.h"
#include "object/object.h"

typedef enum {
    SYMBOL_OTHER,
    SYMBOL_UNTYPED, /* a label in assembly, or an import */
    SYMBOL_FUNCTION,
    SYMBOL_INDIRECT_FUNCTION, /* its address is that of a resolver, which chooses the function */
    SYMBOL_DATA,
    SYMBOL_THREAD_LOCAL, /* in a linked file, its address is an offset among a thread's variables */
    SYMBOL_SECTION,
    SYMBOL_PRIVATE,     /* a compiler's own label, where its name does not show that */
    SYMBOL_SOURCE_FILE, /* the local symbols after it came from that file */
} ObjectSymbolType;

typedef struct {
    const char *name;
    uint64_t address; /* placed; a function's is of its code, with no Thumb bit or descriptor */
    uint64_t size;
    const ObjectSection *section; /* NULL if undefined, absolute or common */
    ObjectSymbolType type;
    bool is_local, is_thumb;
    bool size_is_limit; /* it is only known to end by there */
    bool is_weak;       /* in ELF: another object's may take its place */
} ObjectSymbol;

/* An index past the end gives an undefined symbol with an empty name. */
ObjectSymbol object_symbol(const ObjectSymbolTable *table, size_t index);

/* How many entries of a table an iterator reads at once. */
#define OBJECT_BATCH_SIZE 64

/* Steps through a table, faster than by index. Set `table`, and zero the rest. */
typedef struct {
    const ObjectSymbolTable *table;
    size_t next;
    ObjectSymbol batch[OBJECT_BATCH_SIZE];
} SymbolIterator;

void symbol_iterator_refill(SymbolIterator *iterator);

/* NULL at the end. The result holds until the next call. */
static inline const ObjectSymbol *symbol_next(SymbolIterator *iterator) {
    if (iterator->next == iterator->table->count) return NULL;
    if (iterator->next % OBJECT_BATCH_SIZE == 0) symbol_iterator_refill(iterator);
    return &iterator->batch[iterator->next++ % OBJECT_BATCH_SIZE];
}

static inline bool object_symbol_is_function(const ObjectSymbol *symbol) {
    return symbol->type == SYMBOL_FUNCTION || symbol->type == SYMBOL_INDIRECT_FUNCTION;
}

/* Whether a symbol stands for a function or a variable: not a section, a file, a compiler's `.L`
 * label or a mapping symbol such as `$t`. */
bool object_symbol_names_something(const ObjectFile *file, const ObjectSymbol *symbol);

typedef struct {
    const char *name;
    const char *file; /* the source file that the table lists a local symbol under, or NULL */
    uint64_t address;
    /* 0 if the table gives none; it then holds until the next symbol. In a format with no sizes,
     * code also ends where a declared function starts, and that distance is a variable's size. */
    uint64_t size;
    bool has_aliases; /* set on the one that look-ups find */
    bool is_local;
} Symbol;

typedef struct {
    const Symbol *symbols; /* in the tables' order, aliases included */
    size_t count;
    RangeMap by_address;
} SymbolMap;

typedef enum { SYMBOLS_OF_CODE, SYMBOLS_OF_DATA } SymbolKind;

/* False when memory runs out. */
bool symbol_map_init(SymbolMap *map, const ObjectSymbolTable *tables, size_t table_count,
                     SymbolKind kind, Arena *arena);

/* The symbol that holds `address` and starts nearest it, or NULL. Among aliases it is the largest,
 * then the last listed, which prefers an exported name to a local one. */
static inline const Symbol *symbol_map_find(const SymbolMap *map, uint64_t address) {
    uint32_t index = range_map_find(&map->by_address, address);
    return index == RANGE_NONE ? NULL : &map->symbols[index];
}
