/* Mach-O, the format of macOS and iOS, as an object format. */
#include "object/macho/file.h"

const ObjectFormat macho_format = {
    .name = "Mach-O",
    .file_size = sizeof(MachoFile),
    .claims = macho_claims,
    .find_in_folder = macho_find_in_dsym,
    .list_slices = macho_list_slices,
    .parse = macho_parse,
    .load_relocations = macho_load_fixups,
    .read_symbols = macho_read_symbols,
    .read_relocations = macho_read_relocations,
    .relocation_type = macho_relocation_type,
    .relocate = macho_relocate,
    .find_stubs = macho_find_stubs,
    .find_functions = macho_find_functions,
    .find_entry_points = macho_find_entry_points,
    .find_data_in_code = macho_find_data_in_code,
    .find_debug_file = macho_find_dsym,
    .add_paths_by_build_id = macho_add_paths_by_uuid,
};
