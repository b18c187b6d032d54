/* Segments, and the sections in them. A section is named as in assembly, "__TEXT,__text", unless
 * other formats have it too: DWARF's, for one, get the standard's names. */
#include "base/text/word_set.h"
#include "object/macho/file.h"

#define NAME_SIZE 16

typedef struct {
    ObjectSegment mapping;
    Str name;
    uint32_t protection;
    size_t section_count;
} SegmentHeader;

static Str read_name(Cursor *cursor) {
    Cursor field = cursor_take(cursor, NAME_SIZE);
    Str name = {(const char *)field.at, cursor_left(&field)};
    return str_cut(&name, '\0');
}

static size_t section_header_size(const ObjectFile *file) {
    return file->is_64_bit ? 80 : 68;
}

/* `command` is left at the first section's header, and fails if they are not all there. */
static SegmentHeader read_segment_header(const ObjectFile *file, Cursor *command) {
    SegmentHeader segment = {.name = read_name(command)};
    segment.mapping.address = object_word(file, command);
    segment.mapping.memory_size = object_word(file, command);
    segment.mapping.offset = object_word(file, command);
    segment.mapping.file_size = object_word(file, command);
    cursor_u32(command); /* the most protection that it may be given */
    segment.protection = cursor_u32(command);
    segment.mapping.is_code = segment.protection & VM_PROT_EXECUTE;
    segment.section_count = cursor_u32(command);
    cursor_u32(command); /* its flags */
    if (segment.section_count > cursor_left(command) / section_header_size(file))
        cursor_fail(command);
    if (command->failed) segment.section_count = 0;
    return segment;
}

size_t macho_count_sections(const ObjectFile *file, Cursor command) {
    return read_segment_header(file, &command).section_count;
}

/* `kind` is what follows "__debug_". A name has room for only 16 letters, so some are cut. */
static const char *name_dwarf(Arena *arena, Str kind, bool may_be_cut) {
    static const char *const long_kinds[] = {"str_offsets", "line_str", "rnglists", "loclists"};
    for (size_t i = 0; may_be_cut && i < COUNT_OF(long_kinds); i++)
        if (str_equal(str_take(str_of(long_kinds[i]), kind.size), kind))
            kind = str_of(long_kinds[i]);
    return arena_printf(arena, ".debug_%.*s", STR_ARG(kind));
}

static const char *name_section(Arena *arena, Str segment, Str name) {
    Str kind = name;
    if (str_consume(&kind, "__debug_") || str_consume(&kind, "__zdebug_"))
        return name_dwarf(arena, kind, name.size == NAME_SIZE);
    if (str_is(name, "__eh_frame")) return ".eh_frame";
    if (str_is(name, "__gopclntab")) return ".gopclntab";
    if (str_is(name, "__go_buildinfo")) return ".go.buildinfo";
    return arena_printf(arena, "%.*s,%.*s", STR_ARG(segment), STR_ARG(name));
}

static SectionRole role_of(Str segment, Str name, uint32_t flags) {
    if (str_is(segment, "__DWARF")) return SECTION_DEBUG;
    switch (flags & SECTION_TYPE) {
    case S_SYMBOL_STUBS: return SECTION_STUBS;
    case S_NON_LAZY_SYMBOL_POINTERS:
    case S_LAZY_SYMBOL_POINTERS:
    case S_LAZY_DYLIB_SYMBOL_POINTERS:
    case S_THREAD_LOCAL_VARIABLE_POINTERS: return SECTION_SLOTS;
    default: return str_is(name, "__stub_helper") ? SECTION_STUBS : SECTION_OTHER;
    }
}

/* `segment` is from the section's own header, since an object has one segment for everything. */
static void classify(ObjectSection *section, Str segment, Str name, uint32_t flags) {
    section->role = role_of(segment, name, flags);
    section->is_loaded = section->role != SECTION_DEBUG && !(flags & S_ATTR_DEBUG);
    section->is_code =
        section->is_loaded && (flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS));
    section->is_writable = section->is_loaded && !section->is_code && !str_is(segment, "__TEXT");
    /* These may be writable, but only for the loader to relocate them. */
    bool is_relocated_only =
        str_ends_with(segment, "_CONST") || word_matches(name, "__const __cfstring __objc_selrefs");
    section->is_constant = section->is_loaded && !section->is_omitted &&
                           section->role != SECTION_SLOTS &&
                           (!section->is_writable || is_relocated_only);
}

static bool is_zero_filled(uint32_t flags) {
    uint32_t type = flags & SECTION_TYPE;
    return type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL;
}

/* A large dSYM outgrows the 32 bits of a section's offset. Its segment's offset has the rest. */
static uint64_t widen_offset(const ObjectSegment *segment, uint64_t address, uint32_t offset) {
    uint64_t implied = address - segment->address + segment->offset;
    return (uint32_t)implied == offset ? implied : offset;
}

static bool take_bytes(const ObjectFile *file, uint64_t offset, uint64_t size, const char *what,
                       Str *bytes, Error *error) {
    *bytes = str_take(str_skip(file->image, offset), size);
    return object_check_extent(file, offset, size, what, error);
}

static bool add_section(MachoFile *macho, const SegmentHeader *holder, Cursor header,
                        Error *error) {
    ObjectFile *file = &macho->object;
    ObjectSection *section = &file->sections[file->section_count++];
    MachoSection *own = &macho->sections[macho->header_count++];
    Str name = read_name(&header), segment = read_name(&header);
    own->stated_address = object_word(file, &header);
    section->size = object_word(file, &header);
    uint64_t offset = widen_offset(&holder->mapping, own->stated_address, cursor_u32(&header));
    cursor_u32(&header); /* its alignment */
    uint32_t relocations = cursor_u32(&header);
    uint64_t relocations_size = (uint64_t)cursor_u32(&header) * 8;
    own->flags = cursor_u32(&header);
    own->first_indirect = cursor_u32(&header);
    own->stub_size = cursor_u32(&header);

    if (!(section->name = name_section(&file->arena, segment, name))) return FAIL_NO_MEMORY(error);
    /* A dSYM has the headers of its binary's sections, but not their bytes. */
    section->is_omitted =
        is_zero_filled(own->flags) || offset == 0 || holder->mapping.file_size == 0;
    classify(section, segment, name, own->flags);
    section->address = section->is_loaded ? own->stated_address + file->shift : 0;
    if (!section->is_omitted &&
        !take_bytes(file, offset, section->size, section->name, &section->bytes, error))
        return false;
    if (str_starts_with(name, "__zdebug_")) section_read_zlib_header(section);
    return !file->is_relocatable || take_bytes(file, relocations, relocations_size,
                                               "its relocations", &own->relocations, error);
}

bool macho_add_segment(MachoFile *macho, Cursor command, Error *error) {
    ObjectFile *file = &macho->object;
    SegmentHeader segment = read_segment_header(file, &command);
    if (command.failed)
        return FAIL(error, STRATA_BAD_INPUT,
                    "is damaged: a segment has more sections than headers");
    macho->numbered_segments[macho->numbered_segment_count++] = segment.mapping;
    if (str_is(segment.name, "__TEXT")) macho->base = segment.mapping.address;
    if (!file->is_relocatable && !word_matches(segment.name, "__PAGEZERO __DWARF"))
        file->segments[file->segment_count++] = segment.mapping;
    for (size_t i = 0; i < segment.section_count; i++)
        if (!add_section(macho, &segment, cursor_take(&command, section_header_size(file)), error))
            return false;
    return true;
}
