/* The names that an image exports: "The .edata Section". One that has only an ordinal has no name
 * to give, and is only an entry point. */
#include "object/pe/file.h"

/* Offsets in the export directory. */
enum { ADDRESS_COUNT = 20, NAME_COUNT = 24, ADDRESSES = 28, NAMES = 32, ORDINALS = 36 };

static Str table_of(const ObjectFile *file, size_t pointer, size_t count, size_t entry_size) {
    Str directory = pe_directory(file, DIRECTORY_EXPORTS);
    return str_take(object_bytes_at(file, file->image_base + pe_u32_at(directory, pointer)),
                    pe_u32_at(directory, count) * entry_size);
}

Str pe_exported_rvas(const ObjectFile *file) {
    return table_of(file, ADDRESSES, ADDRESS_COUNT, 4);
}

/* An RVA within the directory is the name of a function in another DLL, to which it forwards. */
static ObjectSymbol decode_export(const ObjectFile *file, uint32_t name_rva, uint32_t rva) {
    Cursor text = pe_cursor_at_rva(file, name_rva);
    const char *name = cursor_text(&text);
    PeDirectory directory = pe_of(file)->directories[DIRECTORY_EXPORTS];
    if (!name || rva - directory.rva < directory.size) return (ObjectSymbol){.name = ""};
    ObjectSymbol symbol = {name, .address = pe_follow_thunk(file, file->image_base + rva)};
    symbol.section = object_section_at(file, symbol.address);
    bool is_code = symbol.section && symbol.section->is_code;
    symbol.type = is_code ? SYMBOL_FUNCTION : SYMBOL_DATA;
    if (is_code) pe_measure_function(file, &symbol);
    return symbol;
}

void pe_decode_exports(const PeFile *pe, PeSymbols *exports) {
    const ObjectFile *file = &pe->object;
    Str rvas = pe_exported_rvas(file);
    Cursor names = object_cursor(file, file->dynamic_symbols.entries);
    Cursor ordinals = object_cursor(file, table_of(file, ORDINALS, NAME_COUNT, 2));
    for (size_t i = 0; i < file->dynamic_symbols.count; i++) {
        uint32_t rva = pe_u32_at(rvas, 4 * (size_t)cursor_u16(&ordinals));
        exports->symbols[i] = decode_export(file, cursor_u32(&names), ordinals.failed ? 0 : rva);
    }
}

bool pe_prepare_exports(PeFile *pe) {
    ObjectFile *file = &pe->object;
    Str names = table_of(file, NAMES, NAME_COUNT, 4);
    if (names.data == file->symbols.entries.data) names = (Str){0};
    file->dynamic_symbols = (ObjectSymbolTable){file, names.size / 4, .entries = names};
    pe->exports = pe_reserve_symbols(pe, file->dynamic_symbols.count, 0);
    return pe->exports != NULL;
}
