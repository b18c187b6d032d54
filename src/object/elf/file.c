/* Layouts are those of the System V ABI, chapters 4 and 5. */
#include "object/elf/file.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdlib.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* Clear of the small addresses that mark discarded code. */
#define FIRST_PLACED_ADDRESS 0x10000
/* Keeps each offset's alignment, and leaves a gap so that no section ends where the next starts. */
#define PLACED_ALIGNMENT 64

/* Where the section or program headers are. */
typedef struct {
    uint64_t offset, count;
    uint16_t entry_size;
} Table;

bool elf_has_magic(Str content) {
    return str_starts_with(content, ELFMAG);
}

static bool read_identity(ElfFile *file, Error *error) {
    Str image = file->image;
    if (image.size == 0) return FAIL(error, STRATA_BAD_INPUT, "is empty");
    if (str_starts_with(image, "!<arch>\n"))
        return FAIL(error, STRATA_BAD_INPUT, "is an archive, not an ELF file; `ar x` unpacks it");
    if (!elf_has_magic(image)) return FAIL(error, STRATA_BAD_INPUT, "is not an ELF file");
    if (image.size < EI_NIDENT) return FAIL(error, STRATA_BAD_INPUT, "is cut short in its header");
    char class = image.data[EI_CLASS];
    char order = image.data[EI_DATA];
    file->is_64_bit = class == ELFCLASS64;
    file->big_endian = order == ELFDATA2MSB;
    if ((!file->is_64_bit && class != ELFCLASS32) || (!file->big_endian && order != ELFDATA2LSB))
        return FAIL(error, STRATA_BAD_INPUT, "has an unknown ELF class or byte order");
    return true;
}

static bool check_extent(const ElfFile *file, uint64_t offset, uint64_t size, const char *what,
                         Error *error) {
    if (fits_within(offset, size, file->image.size)) return true;
    return FAIL(error, STRATA_BAD_INPUT, "is cut short: it has %zu bytes, too few to hold %s",
                file->image.size, what);
}

static bool check_table(const ElfFile *file, Table table, size_t least_entry_size, const char *what,
                        Error *error) {
    if (table.count == 0) return true;
    if (table.entry_size < least_entry_size || table.count > UINT32_MAX)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: %s have an impossible size", what);
    return check_extent(file, table.offset, table.count * table.entry_size, what, error);
}

static Cursor table_entry(const ElfFile *file, Table table, size_t index) {
    return elf_cursor(file, str_skip(file->image, table.offset + index * table.entry_size));
}

typedef struct {
    ElfSection section;
    uint32_t name;
    uint64_t offset;
} SectionHeader;

static SectionHeader read_section_header(const ElfFile *file, Table table, size_t index) {
    Cursor cursor = table_entry(file, table, index);
    SectionHeader header = {.name = cursor_u32(&cursor)};
    header.section.type = cursor_u32(&cursor);
    header.section.flags = elf_word(file, &cursor);
    header.section.address = elf_word(file, &cursor);
    header.offset = elf_word(file, &cursor);
    header.section.size = elf_word(file, &cursor);
    header.section.link = cursor_u32(&cursor);
    header.section.info = cursor_u32(&cursor);
    if (header.section.type != SHT_NOBITS && header.section.type != SHT_NULL)
        header.section.bytes = str_take(str_skip(file->image, header.offset), header.section.size);
    return header;
}

/* Both forms: the standard's header, and GNU's older ".zdebug_" name with "ZLIB" and a size. */
static bool read_compression(ElfFile *file, ElfSection *section, Error *error) {
    Cursor cursor = elf_cursor(file, section->bytes);
    uint64_t kind = ELFCOMPRESS_ZLIB;
    if (section->bytes.size && (section->flags & SHF_COMPRESSED)) {
        kind = cursor_u32(&cursor);
        cursor_skip(&cursor, file->is_64_bit ? 4 : 0);
        section->size = elf_word(file, &cursor);
        elf_word(file, &cursor);
    } else if (str_starts_with(str_of(section->name), ".zdebug_") &&
               str_starts_with(section->bytes, "ZLIB")) {
        cursor.big_endian = true;
        cursor_skip(&cursor, 4);
        section->size = cursor_u64(&cursor);
        const char *plain_name = arena_printf(&file->arena, ".%s", section->name + 2);
        if (!plain_name) return FAIL_NO_MEMORY(error);
        section->name = plain_name;
    } else {
        return true;
    }
    if (cursor.failed || (kind != ELFCOMPRESS_ZLIB && kind != ELFCOMPRESS_ZSTD))
        return FAIL(error, STRATA_UNSUPPORTED, "%s has unknown compression %" PRIu64, section->name,
                    kind);
    section->compression = kind == ELFCOMPRESS_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD;
    section->bytes = (Str){(const char *)cursor.at, cursor_left(&cursor)};
    return true;
}

static bool read_sections(ElfFile *file, Table table, uint32_t names_index, Error *error) {
    size_t least = file->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    if (!check_table(file, table, least, "its section headers", error)) return false;
    file->sections = arena_new(&file->arena, ElfSection, table.count);
    if (!file->sections) return FAIL_NO_MEMORY(error);
    file->section_count = table.count;

    ElfSection names = {0};
    if (names_index < table.count) names = read_section_header(file, table, names_index).section;
    for (size_t i = 0; i < table.count; i++) {
        SectionHeader header = read_section_header(file, table, i);
        ElfSection *section = &file->sections[i];
        *section = header.section;
        section->name = elf_string(&names, header.name);
        bool is_stored = section->type != SHT_NOBITS && section->type != SHT_NULL && section->size;
        const char *what = *section->name ? section->name : "its sections";
        if (is_stored && !check_extent(file, header.offset, section->size, what, error))
            return false;
        if (!read_compression(file, section, error)) return false;
    }
    return true;
}

static bool read_segments(ElfFile *file, Table table, Error *error) {
    size_t least = file->is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    if (!check_table(file, table, least, "its program headers", error)) return false;
    file->segments = arena_new(&file->arena, ElfSegment, table.count);
    if (!file->segments) return FAIL_NO_MEMORY(error);
    file->segment_count = table.count;
    for (size_t i = 0; i < table.count; i++) {
        Cursor cursor = table_entry(file, table, i);
        ElfSegment *segment = &file->segments[i];
        segment->type = cursor_u32(&cursor);
        if (file->is_64_bit) segment->flags = cursor_u32(&cursor);
        segment->offset = elf_word(file, &cursor);
        segment->address = elf_word(file, &cursor);
        elf_word(file, &cursor); /* the physical address */
        segment->file_size = elf_word(file, &cursor);
        segment->memory_size = elf_word(file, &cursor);
        if (!file->is_64_bit) segment->flags = cursor_u32(&cursor);
        segment->alignment = elf_word(file, &cursor);
    }
    return true;
}

static bool read_headers(ElfFile *file, Error *error) {
    Cursor cursor = elf_cursor(file, str_skip(file->image, EI_NIDENT));
    Table segments;
    Table sections;
    file->type = cursor_u16(&cursor);
    file->machine = cursor_u16(&cursor);
    cursor_u32(&cursor); /* the version */
    file->entry = elf_word(file, &cursor);
    segments.offset = elf_word(file, &cursor);
    sections.offset = elf_word(file, &cursor);
    file->flags = cursor_u32(&cursor);
    cursor_u16(&cursor); /* this header's size */
    segments.entry_size = cursor_u16(&cursor);
    segments.count = cursor_u16(&cursor);
    sections.entry_size = cursor_u16(&cursor);
    sections.count = cursor_u16(&cursor);
    uint32_t names_index = cursor_u16(&cursor);
    if (cursor.failed) return FAIL(error, STRATA_BAD_INPUT, "is cut short in its header");

    if (sections.offset) {
        /* Numbers too large for the header are kept in the first section's. */
        ElfSection first = read_section_header(file, sections, 0).section;
        if (sections.count == 0) sections.count = MAX(first.size, 1);
        if (names_index == SHN_XINDEX) names_index = first.link;
        if (segments.count == PN_XNUM) segments.count = first.info;
    } else {
        sections.count = 0;
    }
    return read_sections(file, sections, names_index, error) &&
           read_segments(file, segments, error);
}

/* Does what a linker would: loaded sections go one after another, and debug sections of one name
 * are joined, each one's address being its offset in the whole. */
static bool place_sections(ElfFile *file, Error *error) {
    uint64_t next = FIRST_PLACED_ADDRESS;
    StrMap joined_sizes = {0};
    bool placed = true;
    for (uint32_t i = 0; placed && i < file->section_count; i++) {
        ElfSection *section = &file->sections[i];
        if (section->type == SHT_REL || section->type == SHT_RELA) {
            if (section->info < file->section_count) file->sections[section->info].relocations = i;
        } else if (section->flags & SHF_ALLOC) {
            section->address = next;
            next = align_up(next + section->size + 1, PLACED_ALIGNMENT);
        } else if (str_starts_with(str_of(section->name), ".debug_")) {
            MapValue *size = str_map_insert(&joined_sizes, str_of(section->name), NULL);
            if (!(placed = size != NULL)) break;
            section->address = size->number;
            size->number += section->size;
        }
    }
    str_map_deinit(&joined_sizes);
    return placed || FAIL_NO_MEMORY(error);
}

static Str build_id_in(const ElfFile *file, Str notes) {
    for (Cursor cursor = elf_cursor(file, notes); cursor_left(&cursor);) {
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

static Str find_build_id(const ElfFile *file) {
    Str id = {0};
    for (size_t i = 0; !id.size && i < file->section_count; i++)
        if (file->sections[i].type == SHT_NOTE) id = build_id_in(file, file->sections[i].bytes);
    for (size_t i = 0; !id.size && file->section_count == 0 && i < file->segment_count; i++) {
        const ElfSegment *segment = &file->segments[i];
        Str bytes = str_take(str_skip(file->image, segment->offset), segment->file_size);
        if (segment->type == PT_NOTE) id = build_id_in(file, bytes);
    }
    return id;
}

/* Takes over `file`, whose image is set. */
static ElfFile *parse(ElfFile *file, const char *path, Error *error) {
    file->path = arena_text(&file->arena, str_of(path));
    bool parsed = (!file->arena.failed || FAIL_NO_MEMORY(error)) && read_identity(file, error) &&
                  read_headers(file, error) &&
                  (file->type != ET_REL || place_sections(file, error));
    if (!parsed) {
        error_prefix(error, "%s", path);
        elf_file_destroy(file);
        return NULL;
    }
    file->build_id = find_build_id(file);
    return file;
}

/* A link that keeps its relocations, as the kernel's does, has more of them for its DWARF than it
 * has of anything else, and they have been applied. Section headers are nearly always at the end.
 */
static void skip_applied_relocations(Str copy, bool *is_skipped) {
    ElfFile file = {.image = copy};
    bool is_linked = read_identity(&file, NULL) && read_headers(&file, NULL) && file.type != ET_REL;
    for (size_t i = 0; is_linked && i < file.section_count; i++) {
        const ElfSection *section = &file.sections[i];
        if (!section->bytes.size || !str_starts_with(str_of(section->name), ".rela.debug_"))
            continue;
        size_t start = (size_t)(section->bytes.data - copy.data);
        for (size_t at = align_up(start, COPY_PART_SIZE);
             at + COPY_PART_SIZE <= start + section->bytes.size; at += COPY_PART_SIZE)
            is_skipped[at / COPY_PART_SIZE] = true;
    }
    arena_deinit(&file.arena);
}

static ElfFile *create(const char *path, bool copy, CopyPlanner *planner, Error *error) {
    ElfFile *file = calloc(1, sizeof *file);
    if (!file) error_set_no_memory(error);
    if (!file || !(planner ? mapped_file_init_sparse(&file->mapping, path, planner, error)
                           : mapped_file_init(&file->mapping, path, copy, error))) {
        free(file);
        return NULL;
    }
    file->image = mapped_file_view(&file->mapping);
    return parse(file, path, error);
}

ElfFile *elf_file_create(const char *path, bool copy, Error *error) {
    return create(path, copy, NULL, error);
}

ElfFile *elf_file_create_sparse(const char *path, bool copy, Error *error) {
    return create(path, copy, copy ? skip_applied_relocations : NULL, error);
}

ElfFile *elf_file_create_from_memory(const char *name, Str image, Error *error) {
    ElfFile *file = calloc(1, sizeof *file);
    if (!file) {
        error_set_no_memory(error);
        return NULL;
    }
    file->image = arena_str(&file->arena, image);
    return parse(file, name, error);
}

void elf_file_destroy(ElfFile *file) {
    if (!file) return;
    mapped_file_deinit(&file->mapping);
    arena_deinit(&file->arena);
    free(file);
}

const ElfSection *elf_section_named(const ElfFile *file, const char *name) {
    for (size_t i = 0; i < file->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0) return &file->sections[i];
    return NULL;
}

const ElfSection *elf_section_of_type(const ElfFile *file, uint32_t type) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].type == type) return &file->sections[i];
    return NULL;
}

const ElfSection *elf_section_at(const ElfFile *file, uint64_t address) {
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        /* Thread-local zeroes take no room, and overlap what follows them. */
        bool takes_room = !(section->flags & SHF_TLS) || section->type != SHT_NOBITS;
        if ((section->flags & SHF_ALLOC) && takes_room &&
            address - section->address < section->size)
            return section;
    }
    return NULL;
}

/* Only the segment can say: lld puts code at another address than its offset. */
bool elf_code_address(const ElfFile *file, uint64_t offset, uint64_t *address) {
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfSegment *segment = &file->segments[i];
        if (segment->type != PT_LOAD || !(segment->flags & PF_X) ||
            offset - segment->offset >= segment->file_size)
            continue;
        *address = offset - segment->offset + segment->address;
        return true;
    }
    return false;
}
