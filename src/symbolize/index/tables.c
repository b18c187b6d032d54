#include "symbolize/index/tables.h"

void index_tables_init(IndexTables *tables) {
    *tables = (IndexTables){.lock = PTHREAD_MUTEX_INITIALIZER};
    buffer_char(&tables->texts, '\0');
    buffer_repeat(&tables->files, '\0', sizeof(uint32_t));
    buffer_repeat(&tables->functions, '\0', sizeof(IndexFunction));
}

void index_tables_deinit(IndexTables *tables) {
    buffer_deinit(&tables->texts);
    buffer_deinit(&tables->files);
    buffer_deinit(&tables->functions);
    str_map_deinit(&tables->text_offsets);
    str_map_deinit(&tables->function_numbers);
    map_deinit(&tables->file_numbers);
    arena_deinit(&tables->keys);
    pthread_mutex_destroy(&tables->lock);
}

/* Appends `item` to the part if `slot` is new, and returns its number: its offset in `unit`s. */
static uint32_t settle(IndexTables *tables, MapValue *slot, Buffer *part, Str item, size_t unit) {
    tables->failed |= !slot;
    if (slot && !slot->number) {
        slot->number = part->size / unit;
        buffer_str(part, item);
    }
    return slot ? (uint32_t)slot->number : 0;
}

static uint32_t intern_text(IndexTables *tables, Str text) {
    if (!text.data) return 0;
    MapValue *slot = str_map_insert(&tables->text_offsets, text, NULL);
    return settle(tables, slot, &tables->texts, (Str){text.data, text.size + 1}, 1);
}

uint32_t index_tables_text(IndexTables *tables, const char *text) {
    pthread_mutex_lock(&tables->lock);
    uint32_t offset = intern_text(tables, str_of(text));
    pthread_mutex_unlock(&tables->lock);
    return offset;
}

uint32_t index_tables_file(IndexTables *tables, const char *path) {
    if (!path) return 0;
    pthread_mutex_lock(&tables->lock);
    uint32_t text = intern_text(tables, str_of(path));
    uint32_t number = settle(tables, map_insert(&tables->file_numbers, text, NULL), &tables->files,
                             (Str){(const char *)&text, sizeof text}, sizeof text);
    pthread_mutex_unlock(&tables->lock);
    return number;
}

uint32_t index_tables_function(IndexTables *tables, const Scope *scope, uint32_t file) {
    Str name = str_of(scope->name);
    pthread_mutex_lock(&tables->lock);
    IndexFunction function = {intern_text(tables, name), file, scope->declaration_line};
    Str key = {(const char *)&function, sizeof function};
    MapValue *slot = str_map_find(&tables->function_numbers, key);
    if (!slot && (key = arena_str(&tables->keys, key)).data)
        slot = str_map_insert(&tables->function_numbers, key, NULL);
    uint32_t number = settle(tables, slot, &tables->functions, key, sizeof function);
    pthread_mutex_unlock(&tables->lock);
    return number;
}
