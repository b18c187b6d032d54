/* What an image imports: "The .idata Section" and "Delay-Load Import Tables". Each import is a
 * slot that the loader fills in, so it is given out as a relocation of that slot. */
#include "object/pe/file.h"

#include "base/text/path.h"

/* Tables may overlap, so the file's size is no limit on this. */
#define MAX_IMPORTS (1 << 20)
#define MAX_LIBRARY_NAME 256

typedef struct {
    PeFile *pe;
    ARRAY(ObjectSymbol) symbols;
    ARRAY(ObjectRelocation) slots;
} ImportReader;

/* What is imported from one DLL. These are RVAs. */
typedef struct {
    uint32_t library, names, slots;
    uint32_t bias; /* to take from the pointers in `names` */
} ImportedLibrary;

/* An import that has only an ordinal is named as in WS2_32_ordinal_23. */
static const char *name_of(ObjectFile *file, ImportedLibrary library, uint64_t entry) {
    if (entry >> (file->is_64_bit ? 63 : 31)) {
        Str name =
            str_take(object_bytes_at(file, file->image_base + library.library), MAX_LIBRARY_NAME);
        name = str_cut(&name, '\0');
        name.size -= path_extension(name).size;
        return arena_printf(&file->arena, "%.*s_ordinal_%u", STR_ARG(name), (uint16_t)entry);
    }
    Cursor cursor = pe_cursor_at_rva(file, (uint32_t)entry - library.bias);
    cursor_u16(&cursor); /* a hint of its ordinal */
    return cursor_text(&cursor);
}

static bool read_library(ImportReader *reader, ImportedLibrary library) {
    ObjectFile *file = &reader->pe->object;
    uint64_t slot = file->image_base + library.slots;
    Cursor entries = pe_cursor_at_rva(file, library.names);
    for (uint64_t entry; reader->slots.count < MAX_IMPORTS && (entry = object_word(file, &entries));
         slot += file->is_64_bit ? 8 : 4) {
        ObjectSymbol symbol = {name_of(file, library, entry), .type = SYMBOL_UNTYPED};
        if (!symbol.name) break;
        ObjectRelocation relocation = {slot, PE_IMPORT_SLOT,
                                       .symbol = (uint32_t)reader->symbols.count};
        if (!array_push(&reader->symbols, symbol) || !array_push(&reader->slots, relocation))
            return false;
    }
    return true;
}

/* The loader reads up to an empty entry, whatever size the header gives. */
static Str descriptors_of(const ObjectFile *file, PeDirectoryKind kind) {
    return object_bytes_at(file, file->image_base + pe_of(file)->directories[kind].rva);
}

static bool read_libraries(ImportReader *reader) {
    const ObjectFile *file = &reader->pe->object;
    for (Str at = descriptors_of(file, DIRECTORY_IMPORTS); pe_u32_at(at, 16);
         at = str_skip(at, 20)) {
        ImportedLibrary library = {pe_u32_at(at, 12), pe_u32_at(at, 0), .slots = pe_u32_at(at, 16)};
        /* Until they are bound, the slots are a copy of the names. */
        if (!library.names) library.names = library.slots;
        if (!read_library(reader, library)) return false;
    }
    for (Str at = descriptors_of(file, DIRECTORY_DELAY_IMPORTS); pe_u32_at(at, 12);
         at = str_skip(at, 32)) {
        /* Visual C++ 6 wrote addresses, and no flag to say that they are RVAs. */
        bool has_addresses = !(pe_u32_at(at, 0) & 1) && pe_u32_at(at, 12) >= file->image_base;
        uint32_t bias = has_addresses ? (uint32_t)file->image_base : 0;
        if (!read_library(reader,
                          (ImportedLibrary){pe_u32_at(at, 4) - bias, pe_u32_at(at, 16) - bias,
                                            pe_u32_at(at, 12) - bias, bias}))
            return false;
    }
    return true;
}

static int compare_slots(const void *left, const void *right) {
    const ObjectRelocation *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

bool pe_read_imports(PeFile *pe, RelocationTable *slots) {
    ImportReader reader = {.pe = pe};
    Arena *arena = &pe->object.arena;
    bool whole = array_push(&reader.symbols, (ObjectSymbol){.name = ""}) && read_libraries(&reader);
    if (whole) {
        array_sort(&reader.slots, compare_slots);
        pe->import_symbols = arena_copy(arena, reader.symbols.items, reader.symbols.count);
        pe->imports = (ObjectSymbolTable){&pe->object, .count = reader.symbols.count};
        *slots = (RelocationTable){.symbols = &pe->imports,
                                   .count = reader.slots.count,
                                   .has_addends = true,
                                   .unpacked =
                                       arena_copy(arena, reader.slots.items, reader.slots.count)};
        pe->import_slots = slots;
    }
    array_deinit(&reader.symbols);
    array_deinit(&reader.slots);
    return whole && !arena->failed;
}
