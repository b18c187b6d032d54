/* A diff of functions sees only the constants that their code is known to read. Where two binaries
 * have the same code byte for byte, nothing has moved, so the rest of their data can be compared
 * byte for byte too. */
#include "inputs/binary/internal.h"

#include <inttypes.h>

static bool have_same_code(const ObjectFile *before, const ObjectFile *after) {
    if (before->section_count != after->section_count) return false;
    for (size_t i = 0; i < before->section_count; i++) {
        const ObjectSection *a = &before->sections[i], *b = &after->sections[i];
        if (a->is_loaded != b->is_loaded || (a->is_loaded && a->address != b->address) ||
            (a->is_code && !str_equal(a->bytes, b->bytes)))
            return false;
    }
    return true;
}

static void warn_of_section(Binary *binary, const ObjectSection *before, const ObjectSection *after,
                            const Task *task) {
    size_t offset = 0, size = MIN(before->bytes.size, after->bytes.size);
    while (offset < size && before->bytes.data[offset] == after->bytes.data[offset]) offset++;
    const Symbol *symbol =
        symbol_map_find(module_symbols(binary->module, SYMBOLS_OF_DATA), after->address + offset);
    bool is_named = symbol && symbol->size;
    task_warn(task, "%s: no function differs, but the data does, first at %s+0x%" PRIx64,
              binary->name, is_named ? symbol->name : after->name,
              is_named ? after->address + offset - symbol->address : offset);
}

/* The loader's relocations hold the pointers of a position-independent file's data. */
static bool holds_data(const ObjectSection *section) {
    return section->is_loaded && (section->is_constant || section->is_writable ||
                                  str_starts_with(str_of(section->name), ".rel"));
}

void binary_warn_of_changed_data(Binary *before, Binary *after, const Task *task) {
    const ObjectFile *first = binary_file(before), *second = binary_file(after);
    if (!task_wants_warnings(task) || !have_same_code(first, second)) return;
    for (size_t i = 0; i < first->section_count; i++) {
        const ObjectSection *a = &first->sections[i], *b = &second->sections[i];
        if (!holds_data(b) || str_equal(a->bytes, b->bytes)) continue;
        warn_of_section(after, a, b, task);
        return;
    }
}
