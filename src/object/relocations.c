#include "object/relocations.h"

#include "object/format.h"

bool object_load_relocations(const ObjectFile *file) {
    ObjectFile *loading = (ObjectFile *)file;
    if (file->format->load_relocations && once_begin(&loading->relocations_once)) {
        loading->lacks_relocations = !file->format->load_relocations(loading);
        once_end(&loading->relocations_once);
    }
    return !file->lacks_relocations;
}

ObjectRelocation object_relocation(const RelocationTable *table, size_t index) {
    ObjectRelocation relocation = {0};
    if (index < table->count)
        table->symbols->file->format->read_relocations(table, index, 1, &relocation);
    return relocation;
}

const RelocationType *object_relocation_type(const ObjectFile *file, uint32_t type) {
    return file->format->relocation_type(file, type);
}

void relocation_iterator_refill(RelocationIterator *iterator) {
    const RelocationTable *table = iterator->table;
    size_t count = MIN(table->count - iterator->next, OBJECT_BATCH_SIZE);
    table->symbols->file->format->read_relocations(table, iterator->next, count, iterator->batch);
}
