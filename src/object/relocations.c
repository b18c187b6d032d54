#include "object/relocations.h"

#include "object/format.h"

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
