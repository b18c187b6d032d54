/* Sizes by source file. An instruction goes to the file that the line table gives for it, so code
 * that was inlined from a header counts for the header. */
#include "base/system/parallel.h"
#include "reports/size/sizes.h"

/* What one thread has added up. */
typedef struct {
    _Alignas(64) SizeTable table;
    Map rows; /* by the symbolizer's pointer to a path */
    const char *last_file;
    SizeRow *last_row;
    uint64_t bytes;
    Buffer path;
} FileTally;

static SizeRow *row_of(FileTally *tally, const char *file) {
    MapValue *slot = map_insert(&tally->rows, (uintptr_t)file, NULL);
    if (slot && !slot->pointer)
        slot->pointer = size_table_add(&tally->table,
                                       &(SizeRow){.name = size_normal_path(&tally->path, file)}, 0);
    tally->table.arena.failed |= !slot || tally->path.failed;
    return slot ? slot->pointer : NULL;
}

static void add_code(void *context, unsigned worker, uint64_t start, uint64_t end,
                     const Place *place) {
    FileTally *tally = (FileTally *)context + worker;
    /* With neither a line nor a scope, the file is the symbol table's guess. */
    if (!place->file || (!place->line && !place->scope)) return;
    if (place->file != tally->last_file) {
        tally->last_file = place->file;
        tally->last_row = row_of(tally, place->file);
    }
    if (tally->last_row) tally->last_row->bytes += (int64_t)(end - start);
    tally->bytes += end - start;
}

bool size_by_file(const SizedObject *object, Error *error) {
    Module *module = binary_module(object->binary);
    FileTally tallies[MAX_WORKERS] = {0};
    bool walked =
        !module_has_debug_info(module) ||
        module_walk(module, &(ModuleWalker){tallies, .visit = add_code}, object->task, error);
    uint64_t rest = object->code_bytes;
    for (FileTally *tally = tallies; tally < tallies + MAX_WORKERS; tally++) {
        size_table_merge(&object->sizes->table, &tally->table);
        rest -= tally->bytes;
        size_table_deinit(&tally->table);
        map_deinit(&tally->rows);
        buffer_deinit(&tally->path);
    }
    size_table_add_remainder(&object->sizes->table, NO_DEBUG_INFO_ROW, rest);
    return walked && size_data_by_file(object, error);
}
