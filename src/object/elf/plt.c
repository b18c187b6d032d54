#include "object/elf/plt.h"

#include "object/elf/relocations.h"

/* On x86, AArch64 and RISC-V. The header before the entries is at most two of them. */
#define ENTRY_SIZE 16
#define MAX_HEADER_ENTRIES 2

/* Entries are in the order of their slots in the GOT, which the relocations need not be. */
static const char *callee_of_entry(const ElfFile *file, const ElfSection *relocations,
                                   uint64_t entry) {
    size_t count = elf_relocation_count(file, relocations);
    uint64_t first_slot = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        first_slot = MIN(first_slot, elf_relocation(file, relocations, i).offset);
    ElfSymbolTable symbols = elf_symbol_table(file, elf_section_of_type(file, SHT_DYNSYM));
    for (size_t i = 0; i < count; i++) {
        ElfRelocation relocation = elf_relocation(file, relocations, i);
        if (relocation.offset != first_slot + entry * (file->is_64_bit ? 8 : 4)) continue;
        const char *name = elf_symbol(&symbols, relocation.symbol).name;
        return *name ? name : NULL;
    }
    return NULL;
}

const char *elf_plt_callee(const ElfFile *file, uint64_t address, uint64_t *start) {
    const ElfSection *table = elf_section_at(file, address);
    if (!table || (strcmp(table->name, ".plt") != 0 && strcmp(table->name, ".plt.sec") != 0))
        return NULL;
    const ElfSection *relocations = elf_section_named(file, ".rela.plt");
    if (!relocations) relocations = elf_section_named(file, ".rel.plt");
    if (!relocations || (relocations->type != SHT_RELA && relocations->type != SHT_REL) ||
        table->size % ENTRY_SIZE)
        return NULL;
    uint64_t header = table->size / ENTRY_SIZE - elf_relocation_count(file, relocations);
    uint64_t place = (address - table->address) / ENTRY_SIZE;
    if (header > MAX_HEADER_ENTRIES || place < header) return NULL;
    *start = table->address + place * ENTRY_SIZE;
    return callee_of_entry(file, relocations, place - header);
}
