/* The procedure linkage table. */
#include "object/elf/file.h"

/* On x86, AArch64 and RISC-V. The header before the entries is at most two of them. */
#define ENTRY_SIZE 16
#define MAX_HEADER_ENTRIES 2

/* Entries are in the order of their slots in the GOT, which the relocations need not be. */
static bool add_stubs(const ObjectSection *section, const RelocationTable *table,
                      ImportStubs *stubs) {
    uint64_t header = section->size / ENTRY_SIZE - table->count, first_slot = UINT64_MAX;
    if (section->size % ENTRY_SIZE || header > MAX_HEADER_ENTRIES) return true;
    for (size_t i = 0; i < table->count; i++)
        first_slot = MIN(first_slot, object_relocation(table, i).address);
    for (size_t i = 0; i < table->count; i++) {
        ObjectRelocation relocation = object_relocation(table, i);
        uint64_t entry =
            (relocation.address - first_slot) / (table->symbols->file->is_64_bit ? 8 : 4);
        const char *name = object_symbol(table->symbols, relocation.symbol).name;
        ImportStub stub = {section->address + (header + entry) * ENTRY_SIZE, ENTRY_SIZE,
                           relocation.address, .name = name};
        if (*name && entry < table->count && !array_push(stubs, stub)) return false;
    }
    return true;
}

bool elf_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    const ObjectSection *list = object_section_named(file, ".rela.plt");
    if (!list) list = object_section_named(file, ".rel.plt");
    const ObjectSection *sections[] = {object_section_named(file, ".plt"),
                                       object_section_named(file, ".plt.sec")};
    for (size_t i = 0; list && i < file->relocation_table_count; i++) {
        const RelocationTable *table = &file->relocation_tables[i];
        for (size_t s = 0; table->entries.data == list->bytes.data && s < COUNT_OF(sections); s++)
            if (sections[s] && !add_stubs(sections[s], table, stubs)) return false;
    }
    return true;
}
