/* An ELF file of either class and byte order: what the files of this folder share. */
#pragma once

#include "object/format.h"

#include <elf.h>

/* Newer than some systems' <elf.h>. */
#ifndef SHT_RELR
#define SHT_RELR 19
#endif
#ifndef SHT_CREL
#define SHT_CREL 0x40000014
#endif

/* What a section's header has beyond an ObjectSection. */
typedef struct {
    uint32_t type, link, info;
    uint64_t flags;
} ElfSection;

typedef struct {
    const ObjectSection *section; /* NULL if the place is not known */
    uint64_t address;
    uint32_t relocation; /* in a relocatable file, the index of the one that says so */
} ElfCodePlace;

/* PowerPC64's function descriptors. A debug file lacks their bytes, and uses its binary's. */
typedef struct {
    const ObjectFile *file; /* NULL if there are none */
    const ObjectSection *section;
    const ElfCodePlace *places; /* for each word, in a relocatable file */
} ElfDescriptors;

typedef struct {
    ObjectFile object;
    uint16_t machine;
    uint32_t flags;
    ElfSection *sections;         /* one for each of the object's */
    ObjectSymbolTable no_symbols; /* for a relocation table that names none */
    ElfDescriptors descriptors;
} ElfFile;

/* `file` must be of this format. */
static inline const ElfFile *elf_of(const ObjectFile *file) {
    return (const ElfFile *)file;
}

static inline const ElfSection *elf_section(const ObjectFile *file, const ObjectSection *section) {
    return &elf_of(file)->sections[section - file->sections];
}

/* The first section of a SHT_ type, or NULL. */
const ObjectSection *elf_section_of_type(const ObjectFile *file, uint32_t type);

/* A string table's bytes, or none if the last string does not end. */
static inline Str elf_string_table(Str bytes) {
    return bytes.size && bytes.data[bytes.size - 1] == '\0' ? bytes : (Str){0};
}

/* The text at `offset` in what elf_string_table gave, or "". */
static inline const char *elf_string(Str table, uint64_t offset) {
    return offset < table.size ? table.data + offset : "";
}

/* The steps of elf_parse that follow reading the headers, in order. */
void elf_identify_machine(ElfFile *elf);
void elf_find_symbol_tables(ElfFile *elf);
bool elf_find_relocation_tables(ElfFile *elf, Error *error);
bool elf_find_descriptors(ElfFile *elf, Error *error);

/* Moves a function's symbol from its descriptor to its code. */
void elf_follow_descriptor(const ElfDescriptors *descriptors, ObjectSymbol *symbol);
/* Moves the target of a branch in a relocatable file from a descriptor to its code, as a linker
 * does. */
void elf_redirect_branch(const ElfDescriptors *descriptors, ObjectRelocation *relocation);

/* The members of elf_format. */
bool elf_parse(ObjectFile *file, Error *error);
CopyPlanner elf_plan_sparse_copy;
void elf_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                      ObjectSymbol *symbols);
void elf_read_relocations(const RelocationTable *table, size_t first, size_t count,
                          ObjectRelocation *relocations);
bool elf_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                  Error *error);
bool elf_find_stubs(const ObjectFile *file, ImportStubs *stubs);
bool elf_find_functions(const ObjectFile *file, DeclaredFunctions *functions);
bool elf_find_entry_points(const ObjectFile *file, Addresses *addresses);
ObjectFile *elf_find_debug_file(const ObjectFile *binary, const DebugSearch *search);
ObjectFile *elf_find_supplement(const ObjectFile *debug, const DebugSearch *search);
ObjectFile *elf_find_mini_debug_info(const ObjectFile *binary, const DebugSearch *search);
