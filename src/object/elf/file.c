/* Reads an ELF file's header, sections and segments: System V ABI, chapters 4 and 5. */
#include "object/elf/file.h"

#include "object/placement.h"

#include <inttypes.h>
#include <stdlib.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* Where the section or program headers are. */
typedef struct {
    uint64_t offset, count;
    uint16_t entry_size;
} HeaderTable;

static bool read_identity(ObjectFile *file, Error *error) {
    Str image = file->image;
    if (image.size < EI_NIDENT) return FAIL(error, STRATA_BAD_INPUT, "is cut short in its header");
    char class = image.data[EI_CLASS];
    char order = image.data[EI_DATA];
    file->is_64_bit = class == ELFCLASS64;
    file->big_endian = order == ELFDATA2MSB;
    if ((!file->is_64_bit && class != ELFCLASS32) || (!file->big_endian && order != ELFDATA2LSB))
        return FAIL(error, STRATA_BAD_INPUT, "has an unknown ELF class or byte order");
    return true;
}

static bool check_table(const ObjectFile *file, HeaderTable table, size_t least_entry_size,
                        const char *what, Error *error) {
    if (table.count == 0) return true;
    if (table.entry_size < least_entry_size || table.count > UINT32_MAX)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: %s have an impossible size", what);
    return object_check_extent(file, table.offset, table.count * table.entry_size, what, error);
}

static Cursor table_entry(const ObjectFile *file, HeaderTable table, size_t index) {
    return object_cursor(file, str_skip(file->image, table.offset + index * table.entry_size));
}

typedef struct {
    ObjectSection section;
    ElfSection elf;
    uint32_t name;
    uint64_t offset;
} SectionHeader;

static SectionHeader read_section_header(const ObjectFile *file, HeaderTable table, size_t index) {
    Cursor cursor = table_entry(file, table, index);
    SectionHeader header = {.name = cursor_u32(&cursor)};
    header.elf.type = cursor_u32(&cursor);
    header.elf.flags = object_word(file, &cursor);
    header.section.address = object_word(file, &cursor);
    header.offset = object_word(file, &cursor);
    header.section.size = object_word(file, &cursor);
    header.elf.link = cursor_u32(&cursor);
    header.elf.info = cursor_u32(&cursor);
    header.section.is_omitted = header.elf.type == SHT_NOBITS || header.elf.type == SHT_NULL;
    if (!header.section.is_omitted)
        header.section.bytes = str_take(str_skip(file->image, header.offset), header.section.size);
    return header;
}

/* Reads the header of a section if it is compressed, in either form: the standard's, or GNU's older
 * one, which goes with a name such as .zdebug_info. */
static bool read_compression(ObjectFile *file, ObjectSection *section, uint64_t flags,
                             Error *error) {
    if (!section->bytes.size) return true;
    if (!(flags & SHF_COMPRESSED)) {
        if (str_starts_with(str_of(section->name), ".zdebug_") && section_read_zlib_header(section))
            section->name = arena_printf(&file->arena, ".%s", section->name + 2);
        return section->name || FAIL_NO_MEMORY(error);
    }
    Cursor cursor = object_cursor(file, section->bytes);
    uint32_t kind = cursor_u32(&cursor);
    cursor_skip(&cursor, file->is_64_bit ? 4 : 0);
    section->size = object_word(file, &cursor);
    object_word(file, &cursor); /* its alignment */
    if (cursor.failed || (kind != ELFCOMPRESS_ZLIB && kind != ELFCOMPRESS_ZSTD))
        return FAIL(error, STRATA_UNSUPPORTED, "%s has unknown compression %" PRIu32, section->name,
                    kind);
    section->compression = kind == ELFCOMPRESS_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD;
    section->bytes = (Str){(const char *)cursor.at, cursor_left(&cursor)};
    return true;
}

static SectionRole role_of(Str name, const ElfSection *elf) {
    if (elf->type == SHT_SYMTAB || elf->type == SHT_DYNSYM || elf->type == SHT_STRTAB)
        return SECTION_SYMBOLS;
    if (!(elf->flags & SHF_ALLOC)) {
        if (str_is(name, ".gnu_debugdata")) return SECTION_SYMBOLS;
        return str_starts_with(name, ".debug_") ? SECTION_DEBUG : SECTION_OTHER;
    }
    if (elf->flags & SHF_EXECINSTR)
        return str_starts_with(name, ".plt") || str_is(name, ".iplt") ? SECTION_STUBS
                                                                      : SECTION_OTHER;
    return str_is(name, ".got") || str_is(name, ".got.plt") || str_starts_with(name, ".igot")
               ? SECTION_SLOTS
               : SECTION_OTHER;
}

static void classify(ObjectSection *section, const ElfSection *elf) {
    Str name = str_of(section->name);
    section->role = role_of(name, elf);
    section->is_loaded = elf->flags & SHF_ALLOC;
    section->is_code = section->is_loaded && (elf->flags & SHF_EXECINSTR);
    section->is_writable = elf->flags & SHF_WRITE;
    section->is_thread_local = elf->flags & SHF_TLS;
    /* These three may be marked writable, but only for the loader to relocate them. */
    section->is_constant =
        elf->type == SHT_PROGBITS &&
        (!section->is_writable || str_starts_with(name, ".rodata") ||
         str_starts_with(name, ".srodata") || str_starts_with(name, ".data.rel.ro"));
}

static bool read_sections(ElfFile *elf, HeaderTable table, uint32_t names_index, Error *error) {
    ObjectFile *file = &elf->object;
    size_t least = file->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    if (!check_table(file, table, least, "its section headers", error)) return false;
    file->sections = arena_new(&file->arena, ObjectSection, table.count);
    elf->sections = arena_new(&file->arena, ElfSection, table.count);
    if (!file->sections || !elf->sections) return FAIL_NO_MEMORY(error);
    file->section_count = table.count;

    Str names = {0};
    if (names_index < table.count)
        names = elf_string_table(read_section_header(file, table, names_index).section.bytes);
    for (size_t i = 0; i < table.count; i++) {
        SectionHeader header = read_section_header(file, table, i);
        ObjectSection *section = &file->sections[i];
        *section = header.section;
        elf->sections[i] = header.elf;
        section->name = elf_string(names, header.name);
        const char *what = *section->name ? section->name : "its sections";
        if (!section->is_omitted &&
            !object_check_extent(file, header.offset, section->size, what, error))
            return false;
        if (!read_compression(file, section, header.elf.flags, error)) return false;
        classify(section, &header.elf);
    }
    return true;
}

static Str build_id_in(const ObjectFile *file, Str notes) {
    for (Cursor cursor = object_cursor(file, notes); cursor_left(&cursor);) {
        uint32_t owner_size = cursor_u32(&cursor);
        uint32_t size = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        Cursor owner = cursor_take(&cursor, align_up(owner_size, 4));
        Cursor content = cursor_take(&cursor, size);
        if (type == NT_GNU_BUILD_ID && !content.failed &&
            str_is(str_of(cursor_text(&owner)), "GNU"))
            return (Str){(const char *)content.at, size};
        cursor_skip(&cursor, align_up(size, 4) - size);
    }
    return (Str){0};
}

static bool read_segments(ObjectFile *file, HeaderTable table, Error *error) {
    size_t least = file->is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    if (!check_table(file, table, least, "its program headers", error)) return false;
    file->segments = arena_new(&file->arena, ObjectSegment, table.count);
    if (!file->segments) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < table.count; i++) {
        Cursor cursor = table_entry(file, table, i);
        uint32_t type = cursor_u32(&cursor);
        uint32_t flags = file->is_64_bit ? cursor_u32(&cursor) : 0;
        ObjectSegment segment = {.offset = object_word(file, &cursor)};
        segment.address = object_word(file, &cursor);
        object_word(file, &cursor); /* the physical address */
        segment.file_size = object_word(file, &cursor);
        segment.memory_size = object_word(file, &cursor);
        if (!file->is_64_bit) flags = cursor_u32(&cursor);
        segment.is_code = flags & PF_X;
        if (type == PT_LOAD) file->segments[file->segment_count++] = segment;
        /* Only where there are no sections: a separate debug file's offsets mean nothing. */
        if (type == PT_NOTE && file->section_count == 0 && !file->build_id.size)
            file->build_id = build_id_in(
                file, str_take(str_skip(file->image, segment.offset), segment.file_size));
    }
    return true;
}

static bool read_headers(ElfFile *elf, Error *error) {
    ObjectFile *file = &elf->object;
    if (!read_identity(file, error)) return false;
    Cursor cursor = object_cursor(file, str_skip(file->image, EI_NIDENT));
    HeaderTable segments;
    HeaderTable sections;
    uint16_t type = cursor_u16(&cursor);
    file->is_relocatable = type == ET_REL;
    file->has_fixed_address = type == ET_EXEC;
    file->has_plt = true;
    elf->machine = cursor_u16(&cursor);
    cursor_u32(&cursor); /* the version */
    file->entry = object_word(file, &cursor);
    segments.offset = object_word(file, &cursor);
    sections.offset = object_word(file, &cursor);
    elf->flags = cursor_u32(&cursor);
    cursor_u16(&cursor); /* this header's size */
    segments.entry_size = cursor_u16(&cursor);
    segments.count = cursor_u16(&cursor);
    sections.entry_size = cursor_u16(&cursor);
    sections.count = cursor_u16(&cursor);
    uint32_t names_index = cursor_u16(&cursor);
    if (cursor.failed) return FAIL(error, STRATA_BAD_INPUT, "is cut short in its header");

    if (sections.offset) {
        /* Numbers too large for the header are kept in the first section's. */
        SectionHeader first = read_section_header(file, sections, 0);
        if (sections.count == 0) sections.count = MAX(first.section.size, 1);
        if (names_index == SHN_XINDEX) names_index = first.elf.link;
        if (segments.count == PN_XNUM) segments.count = first.elf.info;
    } else {
        sections.count = 0;
    }
    return read_sections(elf, sections, names_index, error) && read_segments(file, segments, error);
}

bool elf_parse(ObjectFile *file, Error *error) {
    ElfFile *elf = (ElfFile *)file;
    if (!read_headers(elf, error)) return false;
    if (file->is_relocatable && !object_place_sections(file, error)) return false;
    for (size_t i = 0; !file->build_id.size && i < file->section_count; i++)
        if (elf->sections[i].type == SHT_NOTE)
            file->build_id = build_id_in(file, file->sections[i].bytes);
    elf_identify_machine(elf);
    elf_find_symbol_tables(elf);
    return elf_find_relocation_tables(elf, error) && elf_find_descriptors(elf, error);
}

/* Marks the relocations of debug sections as parts that a copy of a linked file can skip, since
 * they have been applied. Where a link keeps them, as the kernel's does, they outweigh everything
 * else. This needs the section headers, which are nearly always in the file's last part, and that
 * has been copied by now. */
void elf_plan_sparse_copy(Str copy, bool *is_skipped) {
    ElfFile elf = {.object.image = copy};
    bool is_linked = read_headers(&elf, NULL) && !elf.object.is_relocatable;
    for (size_t i = 0; is_linked && i < elf.object.section_count; i++) {
        const ObjectSection *section = &elf.object.sections[i];
        if (!section->bytes.size || !str_starts_with(str_of(section->name), ".rela.debug_"))
            continue;
        size_t start = (size_t)(section->bytes.data - copy.data);
        for (size_t at = align_up(start, COPY_PART_SIZE);
             at + COPY_PART_SIZE <= start + section->bytes.size; at += COPY_PART_SIZE)
            is_skipped[at / COPY_PART_SIZE] = true;
    }
    arena_deinit(&elf.object.arena);
}

const ObjectSection *elf_section_of_type(const ObjectFile *file, uint32_t type) {
    for (size_t i = 0; i < file->section_count; i++)
        if (elf_of(file)->sections[i].type == type) return &file->sections[i];
    return NULL;
}
