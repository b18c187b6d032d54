#include "object/format.h"

bool object_find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    return file->is_relocatable || file->format->find_functions(file, functions);
}

bool object_find_entry_points(const ObjectFile *file, Addresses *addresses) {
    return file->is_relocatable || file->format->find_entry_points(file, addresses);
}

void object_find_data_in_code(const ObjectFile *file, RangeMapBuilder *ranges, Range like) {
    if (file->format->find_data_in_code) file->format->find_data_in_code(file, ranges, like);
}
