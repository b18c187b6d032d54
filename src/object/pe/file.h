/* A Windows program or DLL (PE, also called an image), or an object file for one (COFF): what the
 * files of this folder share. They follow Microsoft's "PE Format", whose chapters they cite.
 *
 * An image refers to its own parts by RVA, the distance from its start in memory. Outside this
 * folder every address is a whole one: the image's preferred base plus the RVA. */
#pragma once

#include "base/system/once.h"
#include "object/format.h"

/* The tables that an image's header points to. */
typedef enum {
    DIRECTORY_EXPORTS = 0,
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_UNWIND = 3,
    DIRECTORY_BASE_RELOCATIONS = 5,
    DIRECTORY_DEBUG = 6,
    DIRECTORY_THREAD_LOCALS = 9,
    DIRECTORY_LOAD_CONFIGURATION = 10,
    DIRECTORY_DELAY_IMPORTS = 13,
    DIRECTORY_COUNT = 16,
} PeDirectoryKind;

typedef struct {
    uint32_t rva, size;
} PeDirectory;

/* What a section's header has beyond an ObjectSection. */
typedef struct {
    uint32_t flags;
    Str relocations; /* in an object file */
} PeSection;

/* Symbols that are decoded when the first is asked for. The memory is set aside beforehand, and
 * left untouched, so that decoding can't fail. */
typedef struct {
    Once once;
    ObjectSymbol *symbols;
    char *names; /* room for those that the file does not end with a NUL */
} PeSymbols;

typedef struct {
    ObjectFile object;
    PeSection *sections; /* one for each of the object's */
    bool is_big_object;  /* /bigobj: symbols have 32-bit section numbers */
    PeDirectory directories[DIRECTORY_COUNT];
    Str unwind_table;
    Str pdb_path; /* as the linker recorded it */

    PeSymbols *coff_symbols, *exports;
    ObjectSymbolTable imports;
    ObjectSymbol *import_symbols;
    const RelocationTable *import_slots; /* in order of address; NULL in an object file */
    uint64_t first_thunk, end_of_thunks; /* those of an incremental link */
} PeFile;

/* No file has a type of relocation with this number, so it stands for an import's slot. */
#define PE_IMPORT_SLOT 0xffff

/* `file` must be of this format. */
static inline const PeFile *pe_of(const ObjectFile *file) {
    return (const PeFile *)file;
}

static inline Cursor pe_cursor_at_rva(const ObjectFile *file, uint32_t rva) {
    return object_cursor(file, object_bytes_at(file, file->image_base + rva));
}

/* Empty if the image has no such table. */
static inline Str pe_directory(const ObjectFile *file, PeDirectoryKind kind) {
    PeDirectory directory = pe_of(file)->directories[kind];
    return str_take(object_bytes_at(file, file->image_base + directory.rva), directory.size);
}

/* The 32-bit number at an offset in some bytes, or 0 if they end before it does. */
static inline uint32_t pe_u32_at(Str bytes, size_t offset) {
    bytes = str_skip(bytes, offset);
    Cursor cursor = cursor_over(bytes.data, bytes.size, false);
    return cursor_u32(&cursor);
}

/* The text at an offset in the COFF string table, or "". */
static inline const char *pe_string(const ObjectFile *file, uint64_t offset) {
    return offset < file->symbols.names.size ? file->symbols.names.data + offset : "";
}

/* The steps of pe_parse that follow reading the headers, in order. False when memory runs out. */
void pe_read_codeview_record(PeFile *pe);
void pe_find_incremental_thunks(PeFile *pe);
bool pe_prepare_symbols(PeFile *pe);
bool pe_prepare_exports(PeFile *pe);
bool pe_find_relocation_tables(PeFile *pe);

bool pe_read_imports(PeFile *pe, RelocationTable *slots);
/* Sets memory aside for `count` symbols. NULL when it runs out. */
PeSymbols *pe_reserve_symbols(PeFile *pe, size_t count, size_t name_size);
void pe_decode_exports(const PeFile *pe, PeSymbols *exports);
/* A 32-bit RVA for each ordinal. */
Str pe_exported_rvas(const ObjectFile *file);
/* Sizes a symbol in an image's code by what the unwind table says. */
void pe_measure_function(const ObjectFile *file, ObjectSymbol *symbol);
/* Whether one entry of the unwind table covers the code from `first` to `last`. */
bool pe_has_unwind_entry(const ObjectFile *file, uint64_t first, uint64_t last);
/* The code from an address up to where the next function's entry starts, or its section ends. */
Str pe_code_before_next_entry(const ObjectFile *file, uint64_t address);
/* Where an incremental link's thunk leads. Any other address is returned as it is. */
uint64_t pe_follow_thunk(const ObjectFile *file, uint64_t address);

/* These two add ranges as object_find_data_in_code does. */
void pe_find_x86_tables(const ObjectFile *file, RangeMapBuilder *ranges, Range like);
void pe_find_arm64_tables(const ObjectSection *section, RangeMapBuilder *ranges, Range like);

/* The members of pe_format. */
bool pe_claims(Str head);
bool pe_parse(ObjectFile *file, Error *error);
bool pe_load_relocations(ObjectFile *file);
void pe_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                     ObjectSymbol *symbols);
void pe_read_relocations(const RelocationTable *table, size_t first, size_t count,
                         ObjectRelocation *relocations);
const RelocationType *pe_relocation_type(const ObjectFile *file, uint32_t type);
bool pe_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                 Error *error);
bool pe_find_stubs(const ObjectFile *file, ImportStubs *stubs);
bool pe_find_functions(const ObjectFile *file, DeclaredFunctions *functions);
bool pe_find_entry_points(const ObjectFile *file, Addresses *addresses);
ObjectFile *pe_find_debug_file(const ObjectFile *binary, const DebugSearch *search);
