/* The names and extents of a Go program's functions, from the table that its runtime prints stack
 * traces by. The layout is that of Go 1.18 and later: pcHeader, functab and _func in the runtime's
 * source. */
#include "object/functions.h"
#include "object/parsing.h"
#include "object/relocations.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1

typedef struct {
    uint8_t instruction_unit; /* what distances in the code are multiples of */
    uint64_t count, text_address;
    Str names, pc_tables, functions;
} GoTable;

/* The address of the text, when the header's word for it is not one. In a position-independent
 * program that word may be left for the loader to fill in, so its relocation is tried first. */
static uint64_t find_text(const ObjectFile *file, uint64_t word_address,
                          const ObjectSection *text) {
    for (size_t i = 0; object_load_relocations(file) && i < file->relocation_table_count; i++) {
        RelocationIterator entries = {.table = &file->relocation_tables[i]};
        for (const ObjectRelocation *entry; (entry = relocation_next(&entries));)
            if (entry->address == word_address) return (uint64_t)entry->addend;
    }
    return text ? text->address : 0;
}

static bool read_header(const ObjectFile *file, const ObjectSection *section,
                        const ObjectSection *text, GoTable *table) {
    Cursor header = object_cursor(file, section->bytes);
    uint32_t magic = cursor_u32(&header);
    cursor_skip(&header, 2);
    table->instruction_unit = cursor_u8(&header);
    size_t word_size = cursor_u8(&header);
    if ((magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20) ||
        word_size != (file->is_64_bit ? 8 : 4))
        return false;
    table->count = object_word(file, &header);
    cursor_skip(&header, word_size); /* the number of source files */
    uint64_t word_address = section->address + section->bytes.size - cursor_left(&header);
    table->text_address = object_word(file, &header);
    if (!table->text_address || !object_section_at(file, table->text_address))
        table->text_address = find_text(file, word_address, text);
    table->names = whole_strings(str_skip(section->bytes, object_word(file, &header)));
    cursor_skip(&header, 2 * word_size); /* the tables of units and of files */
    table->pc_tables = str_skip(section->bytes, object_word(file, &header));
    table->functions = str_skip(section->bytes, object_word(file, &header));
    return !header.failed && table->count <= table->functions.size / 8;
}

/* A function's size without the padding after it, which is what its table of stack depths covers.
 * That table is pairs of a change in depth and a distance. `most` is the distance to the next
 * function. */
static uint64_t measure_function(const GoTable *table, uint32_t depths_offset, uint64_t most) {
    Str bytes = str_skip(table->pc_tables, depths_offset);
    Cursor pairs = cursor_over(bytes.data, depths_offset ? bytes.size : 0, false);
    uint64_t size = 0;
    for (uint64_t distance = 1; distance && size < most && cursor_uleb(&pairs); size += distance)
        distance = cursor_uleb(&pairs) * table->instruction_unit;
    return size && size < most ? size : most;
}

bool go_find_functions(const ObjectFile *file, const ObjectSection *section,
                       const ObjectSection *text, DeclaredFunctions *functions) {
    GoTable table;
    if (!read_header(file, section, text, &table)) return true;
    /* Each entry is a function's offset in the text, then that of its record. One more offset
     * gives the end of the last. */
    Cursor entries = object_cursor(file, table.functions);
    uint32_t start = cursor_u32(&entries);
    for (uint64_t i = 0, end; i < table.count; i++, start = (uint32_t)end) {
        Cursor record = object_cursor(file, str_skip(table.functions, cursor_u32(&entries)));
        end = cursor_u32(&entries);
        bool is_sound = cursor_u32(&record) == start && end > start;
        Str name = str_skip(table.names, cursor_u32(&record));
        if (!is_sound || !name.size || !*name.data) continue;
        cursor_skip(&record, 8); /* the size of its arguments, and where deferred calls return */
        uint64_t size = measure_function(&table, cursor_u32(&record), end - start);
        if (!array_push(functions,
                        (DeclaredFunction){table.text_address + start, size, .name = name.data}))
            return false;
    }
    return true;
}
