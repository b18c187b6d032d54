#include "reports/size/table.h"

#include "base/arena_text.h"

void size_table_deinit(SizeTable *table) {
    array_deinit(&table->entries);
    str_map_deinit(&table->by_key);
    buffer_deinit(&table->key);
    arena_deinit(&table->arena);
}

void size_row_add(SizeRow *row, const SizeRow *part, int sign) {
    row->bytes += sign * part->bytes;
    row->memory_bytes += sign * part->memory_bytes;
    row->inclusive_bytes += sign * part->inclusive_bytes;
    row->count += sign * part->count;
}

static void copy_strings(Arena *arena, SizeRow *row) {
    bool is_plain = row->linkage_name && strcmp(row->linkage_name, row->name) == 0;
    row->name = arena_text_or_null(arena, row->name);
    row->linkage_name = is_plain ? row->name : arena_text_or_null(arena, row->linkage_name);
    row->identity = arena_text_or_null(arena, row->identity);
    row->section = arena_text_or_null(arena, row->section);
    row->file = arena_text_or_null(arena, row->file);
}

SizeRow *size_row_copy(Arena *arena, const SizeRow *row) {
    SizeRow *copy = arena_new(arena, SizeRow, 1);
    if (!copy) return NULL;
    *copy = *row;
    copy_strings(arena, copy);
    return arena->failed ? NULL : copy;
}

static void keep_if_same(const char **kept, const char *text) {
    if (*kept && (!text || strcmp(*kept, text) != 0)) *kept = NULL;
}

/* Parts come in any order, so the outcome must not depend on which is first. */
static void join(Arena *arena, SizeRow *row, const SizeRow *part) {
    size_row_add(row, part, 1);
    keep_if_same(&row->linkage_name, part->linkage_name);
    keep_if_same(&row->section, part->section);
    keep_if_same(&row->file, part->file);
    if (!row->file || row->line != part->line) row->line = 0;
    /* Copies of one function have identities that differ, and any of them shows its code. */
    if (!row->linkage_name || !part->identity) row->identity = NULL;
    else if (row->identity && strcmp(part->identity, row->identity) < 0)
        row->identity = arena_text_or_null(arena, part->identity);
}

static SizeRow *add_by_key(SizeTable *table, const SizeRow *part, Str key) {
    Arena *arena = &table->arena;
    if (arena->failed) return NULL;
    const MapValue *known = str_map_find(&table->by_key, key);
    if (known) {
        join(arena, known->pointer, part);
        return known->pointer;
    }
    SizeEntry *entry = arena_new(arena, SizeEntry, 1);
    if (!entry) return NULL;
    *entry = (SizeEntry){*part, arena_str(arena, key)};
    copy_strings(arena, &entry->row);
    MapValue *slot = arena->failed ? NULL : str_map_insert(&table->by_key, entry->key, NULL);
    if (slot) slot->pointer = &entry->row;
    arena->failed |= !slot || !array_push(&table->entries, entry);
    return arena->failed ? NULL : &entry->row;
}

SizeRow *size_table_add(SizeTable *table, const SizeRow *part, unsigned apart) {
    Buffer *key = &table->key;
    key->size = 0;
    buffer_char(key, part->is_remainder ? 'r' : 'n');
    buffer_puts(key, apart & APART_BY_SYMBOL ? part->linkage_name : part->name);
    buffer_char(key, '\0');
    if (apart & APART_BY_FILE) buffer_str(key, str_of(part->file));
    if (apart & APART_BY_LINE) buffer_bytes(key, &part->line, sizeof part->line);
    table->arena.failed |= key->failed;
    return add_by_key(table, part, buffer_view(key));
}

void size_table_add_remainder(SizeTable *table, const char *name, uint64_t bytes) {
    if (bytes)
        size_table_add(table, &(SizeRow){name, .is_remainder = true, .bytes = (int64_t)bytes}, 0);
}

void size_table_merge(SizeTable *table, const SizeTable *other) {
    table->arena.failed |= other->arena.failed;
    for (size_t i = 0; i < other->entries.count; i++)
        add_by_key(table, &other->entries.items[i]->row, other->entries.items[i]->key);
}

static int compare_entries(const void *left, const void *right) {
    const SizeEntry *first = *(SizeEntry *const *)left, *second = *(SizeEntry *const *)right;
    const SizeRow *a = &first->row, *b = &second->row;
    /* So that a large .bss, which takes no room in the file, is not the last row. */
    int order = COMPARE(MAX(llabs(b->bytes), llabs(b->memory_bytes)),
                        MAX(llabs(a->bytes), llabs(a->memory_bytes)));
    if (!order) order = COMPARE(b->inclusive_bytes, a->inclusive_bytes);
    if (!order) order = strcmp(a->name, b->name);
    return order ? order : str_compare(first->key, second->key);
}

void size_table_sort(SizeTable *table) {
    array_sort(&table->entries, compare_entries);
}
