/* Opens a PDB: finds the streams that its readers want, and refuses what they can't read. */
#include "pdb/pdb.h"

#include "pdb/omap.h"

enum { INFO_STREAM = 1, TPI_STREAM = 2, DBI_STREAM = 3, IPI_STREAM = 4 };
enum { GUID_SIZE = 16, DBI_HEADER_SIZE = 64, SECTION_HEADER_SIZE = 40 };
/* Places in the DBI stream's list of further streams. */
enum { OMAP_TO_SOURCE = 3, OMAP_FROM_SOURCE = 4, SECTION_HEADERS = 5, ORIGINAL_HEADERS = 10 };

#define NO_STREAM UINT16_MAX
#define MAX_SECTIONS 1024
#define SECTION_IS_EXECUTABLE 0x20000000u
#define SECTION_IS_WRITABLE 0x80000000u
#define FEATURE_FASTLINK 0x494e494du
#define CONTRIBUTIONS_V2 (0xeffe0000u + 20140516)

static const struct {
    const char *magic, *refusal;
} other_kinds[] = {
    {"BSJB", "is a portable PDB, which describes .NET code; only native code's PDBs are read"},
    {"Microsoft C/C++ program database 2.00",
     "is a PDB of Visual C++ 6 or older, which is not read"},
    {"Microsoft MSFZ Container", "is a compressed PDB (MSFZ); decompress it first"},
};

static const char *refusal_of(Str head) {
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        if (str_starts_with(head, other_kinds[i].magic)) return other_kinds[i].refusal;
    return NULL;
}

bool pdb_has_magic(Str head) {
    return str_starts_with(head, MSF_MAGIC) || refusal_of(head);
}

static bool fail_damaged(const char *part, const Arena *arena, Error *error) {
    if (arena->failed) return FAIL_NO_MEMORY(error);
    return FAIL(error, STRATA_BAD_INPUT, "its %s is damaged", part);
}

/* map = size names count capacity present_bits deleted_bits (name_offset stream)... */
static MsfStream take_named_stream(const Msf *msf, Cursor *map, const char *wanted) {
    Cursor names = cursor_take(map, cursor_u32(map));
    uint32_t count = cursor_u32(map);
    cursor_skip(map, 4);
    for (int bits = 0; bits < 2; bits++) cursor_skip(map, 4 * (uint64_t)cursor_u32(map));
    MsfStream found = {0};
    for (uint32_t i = 0; i < count && !map->failed; i++) {
        Cursor name = names;
        cursor_skip(&name, cursor_u32(map));
        uint32_t stream = cursor_u32(map);
        name = cursor_take(&name, strlen(wanted) + 1);
        if (!name.failed && memcmp(name.at, wanted, cursor_left(&name)) == 0)
            found = msf_stream(msf, stream);
    }
    return found;
}

/* info = version time age guid named_streams feature... */
static bool read_info(Pdb *pdb, const Msf *msf, Arena *arena, Error *error) {
    MsfStream stream = msf_stream(msf, INFO_STREAM);
    Cursor info = msf_read(&stream, 0, stream.size, arena);
    cursor_skip(&info, 8);
    cursor_copy(&info, pdb->build_id + GUID_SIZE, 4);
    cursor_copy(&info, pdb->build_id, GUID_SIZE);
    /* strings = magic version size bytes */
    MsfStream strings = take_named_stream(msf, &info, "/names");
    pdb->strings = msf_part(&strings, 12, msf_u32(&strings, 8));
    if (info.failed) return fail_damaged("info stream", arena, error);
    while (cursor_left(&info))
        if (cursor_u32(&info) == FEATURE_FASTLINK)
            return FAIL(error, STRATA_BAD_INPUT,
                        "was linked with /DEBUG:FASTLINK, which leaves the debug information in "
                        "the object files; link with /DEBUG:FULL");
    return true;
}

/* header = version header_size first end size hash_stream ... landmarks_offset landmarks_size */
static PdbTypeStream find_types(const Msf *msf, uint32_t index) {
    MsfStream stream = msf_stream(msf, index);
    MsfStream hashes = msf_stream(msf, msf_u16(&stream, 20));
    return (PdbTypeStream){msf_part(&stream, msf_u32(&stream, 4), msf_u32(&stream, 16)),
                           msf_part(&hashes, msf_u32(&stream, 40), msf_u32(&stream, 44)),
                           msf_u32(&stream, 8), msf_u32(&stream, 12)};
}

/* entry = 34 bytes, stream, symbols_size old_lines_size subsections_size, 16 bytes, name library */
static PdbModule take_module(const Msf *msf, Cursor *list, uint16_t *stream_index) {
    const uint8_t *start = list->at;
    cursor_skip(list, 34);
    MsfStream stream = msf_stream(msf, *stream_index = cursor_u16(list));
    uint64_t symbols = cursor_u32(list), old_lines = cursor_u32(list), size = cursor_u32(list);
    cursor_skip(list, 16);
    PdbModule module = {cursor_text(list), msf_part(&stream, 0, symbols),
                        msf_part(&stream, symbols + old_lines, size)};
    cursor_text(list);
    cursor_skip(list, MIN((size_t)(start - list->at) % 4, cursor_left(list)));
    return module;
}

static bool read_modules(Pdb *pdb, Msf *msf, MsfStream part, Arena *arena, Error *error) {
    enum { LEAST_ENTRY_SIZE = 66 };
    Cursor list = msf_read(&part, 0, part.size, arena);
    pdb->modules = arena_allocate(arena, part.size / LEAST_ENTRY_SIZE + 1, sizeof(PdbModule),
                                  _Alignof(PdbModule));
    while (pdb->modules && cursor_left(&list)) {
        uint16_t stream;
        pdb->modules[pdb->module_count++] = take_module(msf, &list, &stream);
        /* No other module may claim it, or a small file could be a great deal of work. */
        if (stream < msf->stream_count) msf->streams[stream] = (MsfStream){0};
        else if (stream != NO_STREAM) cursor_fail(&list);
    }
    return (pdb->modules && !list.failed) || fail_damaged("list of modules", arena, error);
}

static MsfStream further_stream(const Msf *msf, const MsfStream *list, uint64_t place) {
    return msf_stream(msf, 2 * place + 2 <= list->size ? msf_u16(list, 2 * place) : NO_STREAM);
}

/* The headers are as the program has them. NULL if there are none. */
static PdbSection *read_headers(MsfStream stream, size_t *count, Arena *arena) {
    Cursor headers = msf_read(&stream, 0, stream.size, arena);
    *count = cursor_left(&headers) / SECTION_HEADER_SIZE;
    if (*count == 0) return NULL;
    PdbSection *sections = arena_new(arena, PdbSection, *count);
    for (size_t i = 0; sections && i < *count; i++) {
        cursor_copy(&headers, sections[i].name, sizeof sections[i].name - 1);
        sections[i].size = cursor_u32(&headers);
        sections[i].rva = cursor_u32(&headers);
        cursor_skip(&headers, 20);
        uint32_t flags = cursor_u32(&headers);
        sections[i].is_code = flags & SECTION_IS_EXECUTABLE;
        sections[i].is_writable = flags & SECTION_IS_WRITABLE;
    }
    return sections;
}

static bool read_sections(Pdb *pdb, const Msf *msf, MsfStream list, Arena *arena, Error *error) {
    pdb->to_linked = further_stream(msf, &list, OMAP_TO_SOURCE);
    pdb->to_image = further_stream(msf, &list, OMAP_FROM_SOURCE);
    MsfStream current = further_stream(msf, &list, SECTION_HEADERS);
    MsfStream original = further_stream(msf, &list, ORIGINAL_HEADERS);
    if (MAX(current.size, original.size) / SECTION_HEADER_SIZE > MAX_SECTIONS)
        return FAIL(error, STRATA_OVER_LIMIT, "has more than %d sections, which is the limit",
                    MAX_SECTIONS);
    bool has_both = pdb_is_rearranged(pdb) && original.size;
    pdb->sections = read_headers(has_both ? original : current, &pdb->section_count, arena);
    pdb->image_sections = read_headers(current, &pdb->image_section_count, arena);
    if (!pdb->sections || !pdb->image_sections) return fail_damaged("section table", arena, error);
    if (pdb_is_rearranged(pdb) && !has_both) pdb_infer_image_sections(pdb);
    return true;
}

const PdbSection *pdb_section_at(const Pdb *pdb, uint64_t address) {
    for (const PdbSection *each = pdb->sections; each < pdb->sections + pdb->section_count; each++)
        if (address - pdb->image_base - each->rva < each->size) return each;
    return NULL;
}

/* publics = hash_size map_size thunk_count thunk_size thunks_section thunks_offset section_count
 *           hash map */
static void read_publics_header(Pdb *pdb, MsfStream publics) {
    pdb->public_map = msf_part(&publics, 28 + (uint64_t)msf_u32(&publics, 0), msf_u32(&publics, 4));
    pdb->thunk_table.section = msf_u16(&publics, 16);
    pdb->thunk_table.offset = msf_u32(&publics, 20);
}

/* The DBI stream's parts, in their order, and where its header has the size of each. */
enum { MODULES, CONTRIBUTIONS, SECTION_MAP, FILES, SERVERS, EDITS, FURTHER_STREAMS, DBI_PARTS };
static const uint8_t size_fields[DBI_PARTS] = {24, 28, 32, 36, 40, 52, 48};

static bool read_dbi(Pdb *pdb, Msf *msf, Arena *arena, Error *error) {
    MsfStream dbi = msf_stream(msf, DBI_STREAM), parts[DBI_PARTS];
    if (dbi.size == 0 || (dbi.size >= DBI_HEADER_SIZE && !msf_u32(&dbi, size_fields[MODULES]) &&
                          !msf_u32(&dbi, size_fields[FURTHER_STREAMS])))
        return FAIL(
            error, STRATA_BAD_INPUT,
            "describes no program: it may be the compiler's PDB of types, not the linker's");
    uint64_t offset = DBI_HEADER_SIZE;
    for (size_t i = 0; i < DBI_PARTS; offset += msf_u32(&dbi, size_fields[i++]))
        parts[i] = msf_part(&dbi, offset, msf_u32(&dbi, size_fields[i]));
    if (offset > dbi.size || msf_u32(&dbi, 0) != UINT32_MAX)
        return fail_damaged("DBI stream", arena, error);

    /* Tools that edit a PDB raise the info stream's age. This one stays as the program has it. */
    Cursor age = msf_read(&dbi, 8, 4, arena);
    if (msf_u32(&dbi, 8)) cursor_copy(&age, pdb->build_id + GUID_SIZE, 4);
    pdb->machine = msf_u16(&dbi, 58);
    pdb->contribution_size = msf_u32(&parts[CONTRIBUTIONS], 0) == CONTRIBUTIONS_V2 ? 32 : 28;
    pdb->contributions = msf_part(&parts[CONTRIBUTIONS], 4, UINT32_MAX);
    pdb->globals = msf_stream(msf, msf_u16(&dbi, 20));
    read_publics_header(pdb, msf_stream(msf, msf_u16(&dbi, 16)));
    return read_sections(pdb, msf, parts[FURTHER_STREAMS], arena, error) &&
           read_modules(pdb, msf, parts[MODULES], arena, error);
}

bool pdb_init(Pdb *pdb, Str image, Arena *arena, Error *error) {
    *pdb = (Pdb){0};
    if (refusal_of(image)) return FAIL(error, STRATA_BAD_INPUT, "%s", refusal_of(image));
    Msf msf;
    if (!msf_init(&msf, image, arena, error) || !read_info(pdb, &msf, arena, error)) return false;
    pdb->types = find_types(&msf, TPI_STREAM);
    pdb->ids = find_types(&msf, IPI_STREAM);
    return read_dbi(pdb, &msf, arena, error);
}
