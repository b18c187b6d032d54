/* ELF as an object format. */
#include "object/elf/file.h"
#include "object/elf/relocation_types.h"

static bool claims(Str head) {
    return str_starts_with(head, ELFMAG);
}

static const RelocationType *relocation_type(const ObjectFile *file, uint32_t type) {
    return elf_relocation_type(elf_of(file)->machine, type);
}

const ObjectFormat elf_format = {
    .name = "ELF",
    .label_prefix = ".L",
    .file_size = sizeof(ElfFile),
    .claims = claims,
    .parse = elf_parse,
    .plan_sparse_copy = elf_plan_sparse_copy,
    .read_symbols = elf_read_symbols,
    .read_relocations = elf_read_relocations,
    .relocation_type = relocation_type,
    .relocate = elf_relocate,
    .find_stubs = elf_find_stubs,
    .find_functions = elf_find_functions,
    .find_entry_points = elf_find_entry_points,
    .find_debug_file = elf_find_debug_file,
    .find_supplement = elf_find_supplement,
    .find_embedded_symbols = elf_find_mini_debug_info,
};
