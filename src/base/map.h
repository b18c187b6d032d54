/* Hash maps keyed by numbers or by text. A zeroed one is empty; entries are never removed. */
#pragma once

#include "base/str.h"

/* A new entry's value is zero. A pointer to a value holds until the next insertion. */
typedef union {
    uint64_t number;
    void *pointer;
    const char *text;
} MapValue;

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
    bool has_zero; /* a key of zero marks an empty entry, so its value lives here */
    MapValue zero;
} Map;

void map_deinit(Map *map);
/* Forgets every entry, and keeps the storage. */
void map_clear(Map *map);
MapValue *map_find(const Map *map, uint64_t key);
/* Finds or adds `key`. NULL when memory runs out. `added` may be NULL. */
MapValue *map_insert(Map *map, uint64_t key, bool *added);

/* Keys are not copied: their bytes must outlive the map. */
typedef struct {
    struct StrMapEntry *entries;
    size_t count, capacity;
} StrMap;

void str_map_deinit(StrMap *map);
MapValue *str_map_find(const StrMap *map, Str key);
MapValue *str_map_insert(StrMap *map, Str key, bool *added);
