/* A Mach-O file: what the files of this folder share. */
#pragma once

#include "object/format.h"
#include "object/macho/loader.h"

/* What a section's header has beyond an ObjectSection. */
typedef struct {
    uint64_t stated_address; /* before it was placed */
    uint32_t flags;
    uint32_t first_indirect, stub_size; /* for a section of stubs or of slots */
    Str relocations;
} MachoSection;

/* The tables that load commands point to. */
typedef enum {
    LINKEDIT_SYMBOLS,
    LINKEDIT_STRINGS,
    LINKEDIT_INDIRECT_SYMBOLS,
    LINKEDIT_REBASES,
    LINKEDIT_BINDS,
    LINKEDIT_WEAK_BINDS,
    LINKEDIT_LAZY_BINDS,
    LINKEDIT_EXPORTS,
    LINKEDIT_CHAINED_FIXUPS,
    LINKEDIT_FUNCTION_STARTS,
    LINKEDIT_DATA_IN_CODE,
    LINKEDIT_SIGNATURE,
    LINKEDIT_COUNT,
} LinkeditTable;

typedef struct {
    ObjectFile object;
    uint32_t type;
    uint64_t base; /* the header's address, which most tables count from */
    Str linkedit[LINKEDIT_COUNT];

    /* The object's sections are those that have headers, and then one for each linkedit table. */
    MachoSection *sections;
    size_t header_count;
    /* Fixups give a segment by its number, and count __PAGEZERO, which the object leaves out. */
    ObjectSegment *numbered_segments;
    size_t numbered_segment_count;

    /* What relocations refer to: nothing, each symbol, each section with a header, each import. */
    ObjectSymbolTable targets;
    size_t symbol_count;
    const char **imports;
} MachoFile;

/* `file` must be of this format. */
static inline const MachoFile *macho_of(const ObjectFile *file) {
    return (const MachoFile *)file;
}

static inline Cursor macho_cursor(Str bytes, uint64_t offset) {
    bytes = str_skip(bytes, offset);
    return cursor_over(bytes.data, bytes.size, false);
}

/* ---- The header, and the load commands after it ---- */

typedef struct {
    bool is_64_bit, big_endian;
    uint32_t cpu, cpu_subtype, type, flags;
    uint32_t commands_left;
    Cursor commands; /* failed if the file is cut short, or a command has an impossible size */
} MachoHeader;

/* False if `image` does not start as a Mach-O file does. */
bool macho_read_header(Str image, MachoHeader *header);
/* Takes the next command's number, and a cursor over what follows its size. */
bool macho_next_command(MachoHeader *header, uint32_t *number, Cursor *command);

/* ---- The steps of macho_parse ---- */

/* Adds an LC_SEGMENT's segment and sections, for which there must be room. */
bool macho_add_segment(MachoFile *macho, Cursor command, Error *error);
/* How many sections such a command has. */
size_t macho_count_sections(const ObjectFile *file, Cursor command);
/* The first `defined` entries are the file's own, of which `locals` are not exported. */
void macho_find_symbol_tables(MachoFile *macho, size_t defined, size_t locals);
bool macho_read_object_relocations(MachoFile *macho, Error *error);

/* Appends the functions of LC_FUNCTION_STARTS, each with the distance to the next for its size. */
bool macho_add_function_starts(const MachoFile *macho, DeclaredFunctions *functions);

/* ---- Symbols and relocations ---- */

/* Indexes into `targets`. */
static inline uint32_t macho_symbol_target(size_t index) {
    return (uint32_t)(1 + index);
}

static inline uint32_t macho_section_target(const MachoFile *macho, size_t index) {
    return macho_symbol_target(macho->symbol_count + index);
}

static inline uint32_t macho_import_target(const MachoFile *macho, size_t index) {
    return macho_section_target(macho, macho->header_count + index);
}

/* Whether the symbols list objects for dsymutil to gather debug information from. */
bool macho_has_debug_map(const MachoFile *macho);

/* The target that a section's `index`th stub or slot stands for, or 0. */
uint32_t macho_indirect_target(const MachoFile *macho, const MachoSection *section, size_t index);

/* Mach-O spreads a relocation's meaning over its type, its length and the entry before it, and has
 * the loader's in other forms altogether. Each is turned into one of these. */
typedef enum {
    MACHO_NOTHING,
    MACHO_ABSOLUTE_4,
    MACHO_ABSOLUTE_8,
    MACHO_SUBTRACT,
    MACHO_RELATIVE_4,
    MACHO_GOT_4,
    MACHO_THREAD_LOCAL_4,
    MACHO_BRANCH,
    MACHO_PAGE,
    MACHO_PAGE_OFFSET,
    MACHO_GOT_PAGE,
    MACHO_GOT_PAGE_OFFSET,
    MACHO_THREAD_LOCAL_PAGE,
    MACHO_THREAD_LOCAL_PAGE_OFFSET,
    MACHO_BIND,
    MACHO_REBASE,
    MACHO_UNKNOWN = 100, /* plus the file's own number */
} MachoRelocationType;

/* ---- The members of macho_format ---- */

bool macho_claims(Str head);
bool macho_list_slices(Str image, ObjectSlices *slices, Error *error);
bool macho_parse(ObjectFile *file, Error *error);
void macho_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                        ObjectSymbol *symbols);
bool macho_load_fixups(ObjectFile *file);
void macho_read_relocations(const RelocationTable *table, size_t first, size_t count,
                            ObjectRelocation *relocations);
const RelocationType *macho_relocation_type(const ObjectFile *file, uint32_t type);
bool macho_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                    Error *error);
bool macho_find_stubs(const ObjectFile *file, ImportStubs *stubs);
bool macho_find_functions(const ObjectFile *file, DeclaredFunctions *functions);
bool macho_find_entry_points(const ObjectFile *file, Addresses *addresses);
void macho_find_data_in_code(const ObjectFile *file, RangeMapBuilder *ranges, Range like);
ObjectFile *macho_find_dsym(const ObjectFile *binary, const DebugSearch *search);
void macho_add_paths_by_uuid(CandidatePaths *candidates, Str uuid);
bool macho_find_in_dsym(char path[PATH_MAX]);
