/* An ELF file of either class and byte order: its header, sections and segments. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/file.h"
#include "codec/decoder.h"

#include <elf.h>

typedef struct {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags;
    /* A relocatable file leaves every address 0. We place its sections apart, as a linker would, so
     * that an address means one thing: subtract this from it for the offset that objdump prints. */
    uint64_t address;
    uint64_t size; /* once inflated */
    Str bytes;     /* as stored, after any compression header; empty for SHT_NOBITS */
    Compression compression;
    uint32_t relocations; /* in a relocatable file, the section that patches this one, or 0 */
} ElfSection;

typedef struct {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size, alignment;
} ElfSegment;

typedef struct {
    const char *path;
    Str image;
    bool is_64_bit, big_endian;
    uint16_t type, machine;
    uint32_t flags;
    uint64_t entry;
    ElfSection *sections;
    size_t section_count;
    ElfSegment *segments;
    size_t segment_count;
    Str build_id;
    MappedFile mapping; /* empty if the image is in memory */
    Arena arena;
} ElfFile;

/* Every section is known to lie inside the file once this succeeds. Errors read "PATH: cause".
 * `copy` is mapped_file_init's. */
ElfFile *elf_file_create(const char *path, bool copy, Error *error);
/* The same, but a copy may have zeroes where nothing is read, and so has the wrong checksum. */
ElfFile *elf_file_create_sparse(const char *path, bool copy, Error *error);
/* From a copy of `image`. `name` stands for the path. */
ElfFile *elf_file_create_from_memory(const char *name, Str image, Error *error);
void elf_file_destroy(ElfFile *file);

/* Whether `content` starts as an ELF file does. */
bool elf_has_magic(Str content);

/* The first section of that name or type, or NULL. */
const ElfSection *elf_section_named(const ElfFile *file, const char *name);
const ElfSection *elf_section_of_type(const ElfFile *file, uint32_t type);
/* The loaded section that holds `address`, or NULL. */
const ElfSection *elf_section_at(const ElfFile *file, uint64_t address);

/* The address of the code that is at `offset` in the file. False if no segment has code there. */
bool elf_code_address(const ElfFile *file, uint64_t offset, uint64_t *address);

static inline bool elf_section_is_code(const ElfSection *section) {
    return (section->flags & SHF_EXECINSTR) && (section->flags & SHF_ALLOC);
}

static inline Cursor elf_cursor(const ElfFile *file, Str bytes) {
    return cursor_over(bytes.data, bytes.size, file->big_endian);
}

/* A field that is 4 bytes wide in 32-bit files and 8 in 64-bit ones. */
static inline uint64_t elf_word(const ElfFile *file, Cursor *cursor) {
    return file->is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
}

/* The text at `offset` in a string table, or "". */
static inline const char *elf_string(const ElfSection *table, uint64_t offset) {
    Str bytes = table->bytes;
    bool terminated = bytes.size && bytes.data[bytes.size - 1] == '\0';
    return terminated && offset < bytes.size ? bytes.data + offset : "";
}
