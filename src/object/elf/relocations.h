/* Relocations: reading them, and applying those that debug sections use. */
#pragma once

#include "object/elf/symbols.h"

typedef struct {
    uint64_t offset; /* into the patched section in a relocatable file, else an address */
    uint32_t type, symbol;
    int64_t addend; /* 0 in a SHT_REL section, which keeps it in the patched bytes */
} ElfRelocation;

/* `section` is a SHT_REL or SHT_RELA one; its `link` names its symbol table. */
size_t elf_relocation_count(const ElfFile *file, const ElfSection *section);
ElfRelocation elf_relocation(const ElfFile *file, const ElfSection *section, size_t index);

/* Patches `content`, a copy of a section of a relocatable file, with the placed addresses. */
bool elf_relocate(const ElfFile *file, const ElfSection *section, uint8_t *content, Error *error);
