#include "object/placement.h"

#include "base/map.h"

/* Where a relocatable file's first loaded section is placed: clear of the small addresses that mark
 * discarded code. */
#define FIRST_PLACED_ADDRESS 0x10000
/* Keeps each offset's alignment, and leaves a gap so that no section ends where the next starts. */
#define PLACED_ALIGNMENT 64

bool object_place_sections(ObjectFile *file, Error *error) {
    uint64_t next = FIRST_PLACED_ADDRESS;
    StrMap joined_sizes = {0};
    bool placed = true;
    for (uint32_t i = 0; placed && i < file->section_count; i++) {
        ObjectSection *section = &file->sections[i];
        if (section->is_loaded) {
            section->address = next;
            next = align_up(next + section->size + 1, PLACED_ALIGNMENT);
        } else if (section->role == SECTION_DEBUG) {
            MapValue *size = str_map_insert(&joined_sizes, str_of(section->name), NULL);
            if (!(placed = size != NULL)) break;
            section->address = size->number;
            size->number += section->size;
        }
    }
    str_map_deinit(&joined_sizes);
    return placed || FAIL_NO_MEMORY(error);
}
