/* The rows of a report of sizes, as they are added up. A zeroed table is empty. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"

#include <strata/size.h>

typedef strata_size_row SizeRow;

typedef struct {
    SizeRow row;
    Str key;
} SizeEntry;

typedef struct {
    ARRAY(SizeEntry *) entries;
    StrMap by_key;
    Buffer key;
    Arena arena; /* has the entries and their strings; its `failed` stands for the whole table */
} SizeTable;

void size_table_deinit(SizeTable *table);

/* What tells a row from others of its name. */
typedef enum {
    APART_BY_SYMBOL = 1 << 0,
    APART_BY_FILE = 1 << 1,
    APART_BY_LINE = 1 << 2,
} RowDistinction;

/* Adds `part` to its row, which is made if need be. `apart` has bits of RowDistinction. The result
 * lasts as long as the table, and is NULL when memory runs out. */
SizeRow *size_table_add(SizeTable *table, const SizeRow *part, unsigned apart);
/* Adds bytes, unless there are none, to a remainder. */
void size_table_add_remainder(SizeTable *table, const char *name, uint64_t bytes);
/* Adds all the rows of another table. */
void size_table_merge(SizeTable *table, const SizeTable *other);
/* Into the order of strata_sizes_row. */
void size_table_sort(SizeTable *table);

/* Adds the numbers of `part`, each multiplied by `sign`. */
void size_row_add(SizeRow *row, const SizeRow *part, int sign);
/* A copy whose strings are in the arena, or NULL. */
SizeRow *size_row_copy(Arena *arena, const SizeRow *row);
