/* Reads the headers and the sections: "File Headers" and "Section Table". */
#include "object/pe/file.h"

#include "object/placement.h"

#define PE_HEADER_POINTER 0x3c
#define SECTION_HEADER_SIZE 40
#define RELOCATION_SIZE 10
/* The limit of Windows' loader since Vista is 65535, but it was 96, and real images have a few
 * tens. Sections are searched in turn, so this bounds the work. */
#define MAX_IMAGE_SECTIONS 1024

enum { OPTIONAL_HEADER_32 = 0x10b, OPTIONAL_HEADER_64 = 0x20b };
enum { FILE_HAS_NO_RELOCATIONS = 1 };
enum {
    HOLDS_CODE = 0x20,
    HOLDS_ZEROES = 0x80,
    IS_FOR_THE_LINKER = 0x200 | 0x800,
    HAS_MANY_RELOCATIONS = 0x1000000,
    IS_EXECUTABLE = 0x20000000,
};
#define IS_WRITABLE 0x80000000U

static const struct {
    uint16_t number;
    ObjectMachine machine;
    const char *abi;
} machines[] = {
    {0x8664, MACHINE_X86_64, "win64"},
    {0x14c, MACHINE_I386, "win32"},
    {0xaa64, MACHINE_AARCH64, "win64"},
};

/* What the file header says of the tables that follow it. */
typedef struct {
    uint16_t machine, flags, optional_header_size;
    uint32_t section_count, symbols_offset, symbol_count;
} CoffHeader;

/* The class ID tells it from an import library's members, and from objects compiled with /GL. */
static bool is_big_object(Str head) {
    Str class_id = STR("\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8");
    return pe_u32_at(head, 0) == 0xffff0000 &&
           str_equal(str_take(str_skip(head, 12), class_id.size), class_id);
}

static CoffHeader read_file_header(Cursor *cursor) {
    CoffHeader header = {.machine = cursor_u16(cursor)};
    header.section_count = cursor_u16(cursor);
    cursor_skip(cursor, 4); /* the time */
    header.symbols_offset = cursor_u32(cursor);
    header.symbol_count = cursor_u32(cursor);
    header.optional_header_size = cursor_u16(cursor);
    header.flags = cursor_u16(cursor);
    return header;
}

static CoffHeader read_big_object_header(Cursor *cursor) {
    cursor_skip(cursor, 6);
    CoffHeader header = {.machine = cursor_u16(cursor)};
    cursor_skip(cursor, 36);
    header.section_count = cursor_u32(cursor);
    header.symbols_offset = cursor_u32(cursor);
    header.symbol_count = cursor_u32(cursor);
    return header;
}

/* An object file has no magic number. It starts with its machine, and has no optional header. */
bool pe_claims(Str head) {
    if (str_starts_with(head, "MZ")) return str_find_char(str_take(head, 64), '\0') != STR_NONE;
    Cursor cursor = cursor_over(head.data, head.size, false);
    CoffHeader header = read_file_header(&cursor);
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (header.machine == machines[i].number)
            return !cursor.failed && !header.optional_header_size;
    return is_big_object(head);
}

/* `headers` gets the segment that the loader makes of the file's start. */
static bool read_optional_header(PeFile *pe, Cursor cursor, ObjectSegment *headers, Error *error) {
    ObjectFile *file = &pe->object;
    uint16_t magic = cursor_u16(&cursor);
    if (magic != OPTIONAL_HEADER_32 && magic != OPTIONAL_HEADER_64)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: its header is neither PE32 nor PE32+");
    file->is_64_bit = magic == OPTIONAL_HEADER_64;
    cursor_skip(&cursor, 14);
    uint32_t entry = cursor_u32(&cursor);
    cursor_skip(&cursor, file->is_64_bit ? 4 : 8);
    file->image_base = object_word(file, &cursor);
    if (file->image_base > UINT64_MAX - 2 * (uint64_t)UINT32_MAX)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: it has an impossible base address");
    file->entry = entry ? file->image_base + entry : 0;
    cursor_skip(&cursor, 28);
    uint32_t size = cursor_u32(&cursor);
    *headers = (ObjectSegment){0, file->image_base, size, .memory_size = size};
    cursor_skip(&cursor, file->is_64_bit ? 44 : 28);
    uint32_t count = cursor_u32(&cursor);
    for (size_t i = 0; i < MIN(count, DIRECTORY_COUNT); i++) {
        pe->directories[i].rva = cursor_u32(&cursor);
        pe->directories[i].size = cursor_u32(&cursor);
    }
    return true;
}

/* The string table follows the symbols, and starts with its size. An image needs neither to run,
 * and some tools leave the header pointing at a table that they removed. */
static bool find_symbol_table(PeFile *pe, CoffHeader header, Error *error) {
    ObjectFile *file = &pe->object;
    file->symbols.file = file;
    if (!header.symbols_offset) return true;
    uint64_t size = (uint64_t)header.symbol_count * (pe->is_big_object ? 20 : 18);
    if (!fits_within(header.symbols_offset, size, file->image.size))
        return !file->is_relocatable ||
               object_check_extent(file, header.symbols_offset, size, "its symbols", error);
    Str rest = str_skip(file->image, header.symbols_offset), names = str_skip(rest, size);
    names = str_take(names, pe_u32_at(names, 0));
    file->symbols.entries = str_take(rest, size);
    file->symbols.names = whole_strings(names);
    return true;
}

/* name = up to 8 bytes | "/" decimal offset | "//" base-64 offset */
static const char *read_section_name(ObjectFile *file, Str field) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Str name = str_cut(&field, '\0'), number = name;
    uint64_t offset = 0;
    if (str_consume(&number, "//"))
        for (size_t i = 0; i < number.size; i++)
            offset = offset * 64 + str_find_char(str_of(digits), number.data[i]);
    else if (str_consume(&number, "/")) str_to_decimal(number, &offset);
    return offset && *pe_string(file, offset) ? pe_string(file, offset)
                                              : arena_text(&file->arena, name);
}

static void classify(ObjectSection *section, uint32_t flags) {
    Str name = str_of(section->name);
    /* Go's linker puts the symbols in a section. */
    if (str_is(name, ".symtab")) section->role = SECTION_SYMBOLS;
    if (str_starts_with(name, ".debug")) section->role = SECTION_DEBUG;
    section->is_loaded =
        !section->role && !(flags & IS_FOR_THE_LINKER) && !str_is(name, ".gnu_debuglink");
    section->is_omitted = section->size && !section->bytes.size;
    /* An incremental link leaves executable room, .textbss, with nothing in it. */
    section->is_code =
        section->is_loaded && flags & (HOLDS_CODE | IS_EXECUTABLE) && !(flags & HOLDS_ZEROES);
    section->is_writable = flags & IS_WRITABLE;
    section->is_constant =
        !section->is_writable && section->is_loaded && section->bytes.size == section->size;
    if (!section->is_loaded) section->address = 0;
    /* The loader adds zeroes to what is stored, which only data has a use for. */
    bool is_padded = !section->is_omitted && !section->compression;
    if (is_padded && (section->is_code || !section->is_loaded)) section->size = section->bytes.size;
}

/* If there are too many to count in the header, the first entry holds the count. */
static bool find_relocations(const ObjectFile *file, PeSection *own, uint32_t offset,
                             uint64_t count, Error *error) {
    bool is_extended = own->flags & HAS_MANY_RELOCATIONS && count == UINT16_MAX;
    if (is_extended) count = pe_u32_at(file->image, offset);
    Str entries = str_take(str_skip(file->image, offset), count * RELOCATION_SIZE);
    own->relocations = str_skip(entries, is_extended ? RELOCATION_SIZE : 0);
    return object_check_extent(file, offset, count * RELOCATION_SIZE, "its relocations", error);
}

static bool read_section(PeFile *pe, size_t index, Str header, Error *error) {
    ObjectFile *file = &pe->object;
    ObjectSection *section = &file->sections[index];
    uint32_t memory_size = pe_u32_at(header, 8), rva = pe_u32_at(header, 12);
    uint32_t stored = pe_u32_at(header, 16), offset = pe_u32_at(header, 20);
    pe->sections[index].flags = pe_u32_at(header, 36);
    section->name = read_section_name(file, str_take(header, 8));
    if (!section->name) return FAIL_NO_MEMORY(error);
    section->size = file->is_relocatable || !memory_size ? stored : memory_size;
    /* An image's sections are stored with padding. */
    stored = offset ? (uint32_t)MIN(stored, section->size) : 0;
    if (!object_check_extent(file, offset, stored, section->name, error)) return false;
    section->bytes = str_take(str_skip(file->image, offset), stored);
    section->address = file->is_relocatable ? 0 : file->image_base + rva;
    if (str_starts_with(str_of(section->name), ".zdebug_") && section_read_zlib_header(section))
        section->name = arena_printf(&file->arena, ".%s", section->name + 2);
    if (!section->name) return FAIL_NO_MEMORY(error);
    classify(section, pe->sections[index].flags);
    if (file->is_relocatable)
        return find_relocations(file, &pe->sections[index], pe_u32_at(header, 24),
                                pe_u32_at(header, 32) & UINT16_MAX, error);
    if (section->is_loaded)
        file->segments[file->segment_count++] =
            (ObjectSegment){offset, section->address, stored, section->size, section->is_code};
    return true;
}

static bool read_sections(PeFile *pe, size_t offset, uint64_t count, ObjectSegment headers,
                          Error *error) {
    ObjectFile *file = &pe->object;
    if (!object_check_extent(file, offset, count * SECTION_HEADER_SIZE, "its section headers",
                             error))
        return false;
    if (!file->is_relocatable && count > MAX_IMAGE_SECTIONS)
        return FAIL(error, STRATA_OVER_LIMIT, "has more than %d sections, which is the limit",
                    MAX_IMAGE_SECTIONS);
    file->sections = arena_new(&file->arena, ObjectSection, count);
    pe->sections = arena_new(&file->arena, PeSection, count);
    file->segments = arena_new(&file->arena, ObjectSegment, file->is_relocatable ? 0 : count + 1);
    if (file->arena.failed) return FAIL_NO_MEMORY(error);
    if (!file->is_relocatable) file->segments[file->segment_count++] = headers;
    file->section_count = count;
    uint64_t relocations_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!read_section(pe, i, str_skip(file->image, offset + i * SECTION_HEADER_SIZE), error))
            return false;
        relocations_size += pe->sections[i].relocations.size;
    }
    return relocations_size <= file->image.size ||
           FAIL(error, STRATA_BAD_INPUT, "is damaged: its relocation tables overlap");
}

static void identify_machine(ObjectFile *file, CoffHeader header) {
    file->machine_number = header.machine;
    file->lacks_symbol_sizes = true;
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].number != header.machine) continue;
        file->machine = machines[i].machine;
        file->variant.abi = machines[i].abi;
    }
    file->is_64_bit = file->machine != MACHINE_I386;
    /* i386 code is full of absolute addresses, even if the loader may move it. */
    file->has_fixed_address = !file->is_relocatable && (file->machine == MACHINE_I386 ||
                                                        header.flags & FILE_HAS_NO_RELOCATIONS);
}

static bool read_headers(PeFile *pe, Error *error) {
    ObjectFile *file = &pe->object;
    Cursor cursor = object_cursor(file, file->image);
    file->is_relocatable = !str_starts_with(file->image, "MZ");
    pe->is_big_object = is_big_object(file->image);
    if (!file->is_relocatable) {
        cursor_skip(&cursor, pe_u32_at(file->image, PE_HEADER_POINTER));
        if (cursor_u32(&cursor) != pe_u32_at(STR("PE\0\0"), 0) && !cursor.failed)
            return FAIL(error, STRATA_UNSUPPORTED, "is a DOS program: it has no PE header");
    }
    CoffHeader header =
        pe->is_big_object ? read_big_object_header(&cursor) : read_file_header(&cursor);
    Cursor optional = cursor_take(&cursor, header.optional_header_size);
    if (cursor.failed) return FAIL(error, STRATA_BAD_INPUT, "is cut short in its header");
    identify_machine(file, header);
    ObjectSegment headers = {0};
    return (file->is_relocatable || read_optional_header(pe, optional, &headers, error)) &&
           find_symbol_table(pe, header, error) &&
           read_sections(pe, file->image.size - cursor_left(&cursor), header.section_count, headers,
                         error);
}

/* Go's own linker starts the code with its build ID. With C code in the program, another links. */
static bool is_linked_by_go(const ObjectFile *file) {
    return file->section_count && str_starts_with(file->sections[0].bytes, "\xff Go build ID:");
}

bool pe_parse(ObjectFile *file, Error *error) {
    PeFile *pe = (PeFile *)file;
    if (!read_headers(pe, error)) return false;
    if (file->is_relocatable && !object_place_sections(file, error)) return false;
    if (is_linked_by_go(file)) file->variant.abi = "go";
    pe->unwind_table = pe_directory(file, DIRECTORY_UNWIND);
    pe_find_incremental_thunks(pe);
    pe_read_codeview_record(pe);
    return (pe_prepare_symbols(pe) && pe_prepare_exports(pe) && pe_find_relocation_tables(pe)) ||
           FAIL_NO_MEMORY(error);
}
