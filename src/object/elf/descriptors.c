/* In PowerPC64's first ABI, a function's symbol points to a descriptor in .opd, whose first word is
 * the address of the code ("64-bit PowerPC ELF Application Binary Interface Supplement", 3.2.5). We
 * give such symbols the address of the code, as on every other machine. */
#include "object/elf/file.h"

#define WORD_SIZE 8
#define ABI_VERSION_MASK 3

/* The words of a relocatable file's .opd are 0, and its relocations say what they will be. */
static bool read_relocations(ElfFile *elf, const ObjectSection *section) {
    ElfDescriptors *descriptors = &elf->descriptors;
    size_t count = section->bytes.size / WORD_SIZE;
    ElfCodePlace *places = arena_new(&elf->object.arena, ElfCodePlace, count);
    if (!places) return false;
    RelocationIterator relocations = {.table = section->relocations};
    for (const ObjectRelocation *relocation; (relocation = relocation_next(&relocations));) {
        uint64_t word = (relocation->address - section->address) / WORD_SIZE;
        if (relocation->type != R_PPC64_ADDR64 || word >= count) continue;
        ObjectSymbol target = object_symbol(section->relocations->symbols, relocation->symbol);
        places[word] = (ElfCodePlace){target.section, target.address + (uint64_t)relocation->addend,
                                      (uint32_t)relocations.next - 1};
    }
    descriptors->places = places;
    return true;
}

static ElfCodePlace code_of(const ElfDescriptors *descriptors, uint64_t address) {
    const ObjectSection *section = descriptors->section;
    uint64_t offset = address - section->address;
    if (!fits_within(offset, WORD_SIZE, section->bytes.size)) return (ElfCodePlace){0};
    if (descriptors->places) return descriptors->places[offset / WORD_SIZE];
    Cursor cursor = object_cursor(descriptors->file, str_skip(section->bytes, offset));
    uint64_t code = cursor_u64(&cursor);
    return (ElfCodePlace){object_section_at(descriptors->file, code), .address = code};
}

bool elf_find_descriptors(ElfFile *elf, Error *error) {
    ObjectFile *file = &elf->object;
    if (file->machine != MACHINE_PPC64 || (elf->flags & ABI_VERSION_MASK) > 1) return true;
    const ObjectSection *section = object_section_named(file, ".opd");
    if (!section) return true;
    if (section->relocations && !read_relocations(elf, section)) return FAIL_NO_MEMORY(error);
    elf->descriptors.file = file;
    elf->descriptors.section = section;
    ElfCodePlace entry = code_of(&elf->descriptors, file->entry);
    if (entry.section) file->entry = entry.address;
    return true;
}

void elf_follow_descriptor(const ElfDescriptors *descriptors, ObjectSymbol *symbol) {
    if (!symbol->section || !object_symbol_is_function(symbol)) return;
    ElfCodePlace code = code_of(descriptors, symbol->address);
    if (!code.section || !code.section->is_code) return;
    symbol->section = code.section;
    symbol->address = code.address;
}

/* A call to a static function is given as an offset into .opd. */
void elf_redirect_branch(const ElfDescriptors *descriptors, ObjectRelocation *relocation) {
    if (relocation->type != R_PPC64_REL24) return;
    const RelocationTable *table = descriptors->section->relocations;
    ObjectSymbol target = object_symbol(table->symbols, relocation->symbol);
    if (target.section != descriptors->section) return;
    ElfCodePlace code = code_of(descriptors, target.address + (uint64_t)relocation->addend);
    if (!code.section) return;
    ObjectRelocation to_code = object_relocation(table, code.relocation);
    relocation->symbol = to_code.symbol;
    relocation->addend = to_code.addend;
}
