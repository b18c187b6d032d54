/* Sizes by section. */
#include "reports/size/sizes.h"

/* An object has a section for each inline function and each instance of a template, named for its
 * symbol, and rustc gives each constant one. They are one row, such as .text.*, as they will be one
 * section once they are linked. */
void size_append_section_name(Buffer *out, const ObjectSection *section) {
    static const char *const symbol_starts[] = {"._Z", "._R", "..L"};
    Str name = str_of(section->name);
    size_t cut = STR_NONE;
    for (size_t i = 0; i < COUNT_OF(symbol_starts); i++) {
        size_t found = str_find(name, str_of(symbol_starts[i]));
        cut = MIN(cut, found);
    }
    buffer_str(out, str_take(name, cut));
    if (cut != STR_NONE) buffer_puts(out, ".*");
}

/* How many bytes of the file each section has. In a damaged file they may overlap. NULL when memory
 * runs out. */
static uint64_t *count_stored(const ObjectFile *file, Arena *arena) {
    RangeMapBuilder builder = {0};
    for (uint32_t i = 0; i < file->section_count; i++) {
        Str bytes = file->sections[i].bytes;
        uint64_t offset = bytes.size ? (uint64_t)(bytes.data - file->image.data) : 0;
        range_builder_add(&builder, (Range){offset, offset + bytes.size, .value = i});
    }
    RangeMap owners;
    uint64_t *stored = range_builder_finish(&builder, arena, &owners)
                           ? arena_new(arena, uint64_t, file->section_count)
                           : NULL;
    for (size_t i = 0; stored && i < owners.count; i++)
        if (owners.values[i] != RANGE_NONE)
            stored[owners.values[i]] += owners.starts[i + 1] - owners.starts[i];
    range_builder_deinit(&builder);
    return stored;
}

bool size_by_section(const SizedObject *object, Error *error) {
    const ObjectFile *file = binary_file(object->binary);
    SizeTable *table = &object->sizes->table;
    bool counts_file = object->sizes->total.measure == STRATA_MEASURE_FILE;
    Arena arena = {0};
    Buffer name = {0};
    const uint64_t *stored = count_stored(file, &arena);
    uint64_t outside = file->image.size;
    for (size_t i = 0; stored && i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        name.size = 0;
        size_append_section_name(&name, section);
        SizeRow row = {buffer_text(&name), .count = 1,
                       .memory_bytes = section->is_loaded ? (int64_t)section->size : 0};
        row.bytes = counts_file ? (int64_t)stored[i] : row.memory_bytes;
        if (row.bytes || row.memory_bytes) size_table_add(table, &row, 0);
        outside -= stored[i];
    }
    if (counts_file) size_table_add_remainder(table, "[outside sections]", outside);
    bool whole = stored && !name.failed;
    buffer_deinit(&name);
    arena_deinit(&arena);
    return whole || FAIL_NO_MEMORY(error);
}
