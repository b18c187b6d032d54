/* PE and COFF as an object format. */
#include "object/pe/file.h"

static void find_data_in_code(const ObjectFile *file, RangeMapBuilder *ranges, Range like) {
    if (file->machine == MACHINE_X86_64 || file->machine == MACHINE_I386)
        pe_find_x86_tables(file, ranges, like);
    for (size_t i = 0; file->machine == MACHINE_AARCH64 && i < file->section_count; i++)
        if (file->sections[i].is_code) pe_find_arm64_tables(&file->sections[i], ranges, like);
}

const ObjectFormat pe_format = {
    .name = "PE",
    .claims = pe_claims,
    .file_size = sizeof(PeFile),
    .parse = pe_parse,
    .load_relocations = pe_load_relocations,
    .read_symbols = pe_read_symbols,
    .read_relocations = pe_read_relocations,
    .relocation_type = pe_relocation_type,
    .relocate = pe_relocate,
    .find_stubs = pe_find_stubs,
    .find_functions = pe_find_functions,
    .find_entry_points = pe_find_entry_points,
    .find_data_in_code = find_data_in_code,
    .find_debug_file = pe_find_debug_file,
};
