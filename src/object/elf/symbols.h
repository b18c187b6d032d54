/* Symbol tables: entry by entry, and by address. */
#pragma once

#include "base/range_map.h"
#include "object/elf/file.h"

typedef struct {
    const char *name;
    uint64_t address; /* placed, in a relocatable file; without Thumb's low bit */
    uint64_t size;
    const ElfSection *section; /* NULL if undefined, absolute or common */
    uint8_t type, binding;     /* STT_ and STB_ values */
    bool is_thumb;
} ElfSymbol;

typedef struct {
    const ElfFile *file;
    const ElfSection *names;
    Str entries, wide_section_indexes;
    size_t count;
} ElfSymbolTable;

/* `section` is a SHT_SYMTAB or SHT_DYNSYM one. NULL gives an empty table. */
ElfSymbolTable elf_symbol_table(const ElfFile *file, const ElfSection *section);
/* An index past the end gives an undefined symbol with an empty name. */
ElfSymbol elf_symbol(const ElfSymbolTable *table, size_t index);

/* Whether a symbol stands for a function or a variable: not a section, a file, a compiler's `.L`
 * label or a mapping symbol such as `$t`. */
bool elf_symbol_is_named_thing(const ElfFile *file, const ElfSymbol *symbol);

typedef struct {
    const char *name;
    const char
        *file; /* for a local symbol, the source file that the table lists it under, or NULL */
    uint64_t address;
    uint64_t size;    /* 0 if the table gives none; it then holds until the next symbol */
    bool has_aliases; /* set on the one that look-ups find */
} Symbol;

typedef struct {
    const Symbol *symbols; /* in the tables' order, aliases included */
    size_t count;
    RangeMap by_address;
} SymbolMap;

typedef enum { SYMBOLS_OF_CODE, SYMBOLS_OF_DATA } SymbolKind;

/* False when memory runs out. */
bool symbol_map_init(SymbolMap *map, const ElfSymbolTable *tables, size_t table_count,
                     SymbolKind kind, Arena *arena);

/* The symbol that holds `address` and starts nearest it, or NULL. Among aliases it is the largest,
 * then the last listed, which prefers an exported name to a local one. */
static inline const Symbol *symbol_map_find(const SymbolMap *map, uint64_t address) {
    uint32_t index = range_map_find(&map->by_address, address);
    return index == RANGE_NONE ? NULL : &map->symbols[index];
}
