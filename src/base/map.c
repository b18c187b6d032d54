/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include "base/hash.h"

#include <stdlib.h>

#define LEAST_CAPACITY 16

typedef struct MapEntry {
    uint64_t key;
    MapValue value;
} MapEntry;

typedef struct StrMapEntry {
    uint64_t hash; /* zero in an empty entry */
    Str key;
    MapValue value;
} StrMapEntry;

void map_deinit(Map *map) {
    free(map->entries);
    *map = (Map){0};
}

void map_clear(Map *map) {
    if (map->entries) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    *map = (Map){.entries = map->entries, .capacity = map->capacity};
}

static MapEntry *probe_number(MapEntry *entries, size_t capacity, uint64_t key) {
    size_t slot = hash_combine(0, key) & (capacity - 1);
    while (entries[slot].key && entries[slot].key != key) slot = (slot + 1) & (capacity - 1);
    return &entries[slot];
}

MapValue *map_find(const Map *map, uint64_t key) {
    if (key == 0) return map->has_zero ? (MapValue *)&map->zero : NULL;
    if (map->capacity == 0) return NULL;
    MapEntry *entry = probe_number(map->entries, map->capacity, key);
    return entry->key ? &entry->value : NULL;
}

static bool grow_numbers(Map *map) {
    size_t capacity = MAX(map->capacity * 2, LEAST_CAPACITY);
    MapEntry *entries = calloc(capacity, sizeof *entries);
    if (!entries) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *old = &map->entries[i];
        if (old->key) *probe_number(entries, capacity, old->key) = *old;
    }
    free(map->entries);
    map->entries = entries;
    map->capacity = capacity;
    return true;
}

MapValue *map_insert(Map *map, uint64_t key, bool *added) {
    if (map->count >= map->capacity / 2 && !grow_numbers(map)) return NULL;
    MapEntry *entry = key ? probe_number(map->entries, map->capacity, key) : NULL;
    bool is_new = entry ? entry->key == 0 : !map->has_zero;
    if (added) *added = is_new;
    map->count += is_new;
    if (!entry) {
        map->has_zero = true;
        return &map->zero;
    }
    entry->key = key;
    return &entry->value;
}

void str_map_deinit(StrMap *map) {
    free(map->entries);
    *map = (StrMap){0};
}

static uint64_t nonzero_hash(Str key) {
    return hash_str(key) | (uint64_t)1 << 63;
}

static StrMapEntry *probe_text(StrMapEntry *entries, size_t capacity, uint64_t hash, Str key) {
    for (size_t slot = hash & (capacity - 1);; slot = (slot + 1) & (capacity - 1)) {
        StrMapEntry *entry = &entries[slot];
        if (!entry->hash || (entry->hash == hash && str_equal(entry->key, key))) return entry;
    }
}

MapValue *str_map_find(const StrMap *map, Str key) {
    if (map->capacity == 0) return NULL;
    StrMapEntry *entry = probe_text(map->entries, map->capacity, nonzero_hash(key), key);
    return entry->hash ? &entry->value : NULL;
}

static bool grow_texts(StrMap *map) {
    size_t capacity = MAX(map->capacity * 2, LEAST_CAPACITY);
    StrMapEntry *entries = calloc(capacity, sizeof *entries);
    if (!entries) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const StrMapEntry *old = &map->entries[i];
        if (old->hash) *probe_text(entries, capacity, old->hash, old->key) = *old;
    }
    free(map->entries);
    map->entries = entries;
    map->capacity = capacity;
    return true;
}

MapValue *str_map_insert(StrMap *map, Str key, bool *added) {
    if (map->count >= map->capacity / 2 && !grow_texts(map)) return NULL;
    uint64_t hash = nonzero_hash(key);
    StrMapEntry *entry = probe_text(map->entries, map->capacity, hash, key);
    if (added) *added = entry->hash == 0;
    if (entry->hash == 0) {
        *entry = (StrMapEntry){.hash = hash, .key = key};
        map->count++;
    }
    return &entry->value;
}
