/* Relocations: the places that the linker or the loader has yet to fill in. */
#pragma once

#include "object/relocation_type.h"
#include "object/symbols.h"

typedef struct {
    uint64_t address; /* placed, in a relocatable file */
    uint32_t type;    /* the format's own number for this machine; 0 does nothing */
    uint32_t symbol;  /* an index into the table's symbols, or 0 */
    int64_t addend;   /* 0 unless the table has addends */
} ObjectRelocation;

typedef struct RelocationTable {
    const ObjectSection *section;     /* the one that it patches; NULL if it is the loader's */
    const ObjectSymbolTable *symbols; /* perhaps empty, but never NULL */
    size_t count;
    bool has_addends; /* or else they are in the patched bytes */

    /* Only the file's format reads these. */
    Str entries;
    const ObjectRelocation *unpacked; /* if the entries as stored can't be indexed */
} RelocationTable;

/* Call this before reading a linked file's `relocation_tables`: a format may leave them unread
 * until then, since a symbolizer has no use for them. False when memory runs out. */
bool object_load_relocations(const ObjectFile *file);

/* An index past the end gives a relocation that does nothing. */
ObjectRelocation object_relocation(const RelocationTable *table, size_t index);

/* What a relocation's `type` computes. NULL for one that is not known. */
const RelocationType *object_relocation_type(const ObjectFile *file, uint32_t type);

/* Steps through a table, faster than by index. Set `table`, and zero the rest. */
typedef struct {
    const RelocationTable *table;
    size_t next; /* the index of the relocation after the one just given */
    ObjectRelocation batch[OBJECT_BATCH_SIZE];
} RelocationIterator;

void relocation_iterator_refill(RelocationIterator *iterator);

/* NULL at the end. The result holds until the next call. */
static inline const ObjectRelocation *relocation_next(RelocationIterator *iterator) {
    if (iterator->next == iterator->table->count) return NULL;
    if (iterator->next % OBJECT_BATCH_SIZE == 0) relocation_iterator_refill(iterator);
    return &iterator->batch[iterator->next++ % OBJECT_BATCH_SIZE];
}
