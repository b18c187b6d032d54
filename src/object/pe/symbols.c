/* "COFF Symbol Table", which object files have, and images from MinGW and Go.
 *
 * Symbol 0 stands for none, as in ELF, so an entry's number here is one more than in the file. */
#include "object/pe/file.h"

#include "base/text/word_set.h"

/* Strings and constants have names, made from their content, so that the linker can merge them. */
#define LITERALS "??_C@* __real@* __xmm@* __ymm@* __zmm@*"

enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_FILE = 103, CLASS_WEAK_EXTERNAL = 105 };
enum { TYPE_FUNCTION = 0x20, DERIVED_TYPE_MASK = 0x30 };
enum { SHORT_NAME_SIZE = 8, IS_COMDAT = 0x1000 };

static size_t entry_size(const PeFile *pe) {
    return pe->is_big_object ? 20 : 18;
}

/* A name is in its field, unless that is four zeroes and an offset in the string table. `room`
 * has a byte more than the field. */
static const char *read_name(const ObjectFile *file, Str field, char *room) {
    if (field.size && pe_u32_at(field, 0) == 0)
        return pe_u32_at(field, 4) ? pe_string(file, pe_u32_at(field, 4)) : "";
    memcpy(room, field.data, field.size);
    room[field.size] = '\0';
    return room;
}

/* On i386, C's `f` is `_f`; with __stdcall it is `_f@8`, and with __fastcall `@f@8`. What is left
 * of those reads as a name with a version. */
static const char *without_prefix(const ObjectFile *file, const char *name) {
    if (file->machine != MACHINE_I386 || word_matches(str_of(name), "__imp_* " LITERALS))
        return name;
    return name + (*name == '_' || *name == '@');
}

static ObjectSymbolType type_of(const ObjectSymbol *symbol, uint16_t type, uint8_t class,
                                bool has_more) {
    if (class == CLASS_FILE) return SYMBOL_SOURCE_FILE;
    if (class != CLASS_EXTERNAL && class != CLASS_STATIC && class != CLASS_WEAK_EXTERNAL)
        return SYMBOL_OTHER;
    if (!symbol->section) return SYMBOL_UNTYPED;
    if ((type & DERIVED_TYPE_MASK) == TYPE_FUNCTION && symbol->section->is_code)
        return SYMBOL_FUNCTION;
    /* An image keeps the symbols of the sections that it was made from. MSVC's labels are as $LN5.
     */
    if (class == CLASS_STATIC && (has_more || *symbol->name == '.' || *symbol->name == '$'))
        return SYMBOL_PRIVATE;
    /* GNU ld has its lists of constructors and destructors among the code. */
    if (symbol->section->is_code)
        return str_ends_with(str_of(symbol->name), "TOR_LIST__") ? SYMBOL_PRIVATE : SYMBOL_UNTYPED;
    return word_matches(str_of(symbol->name), LITERALS) ? SYMBOL_PRIVATE : SYMBOL_DATA;
}

/* Returns how many auxiliary entries follow it. `room` is as large as the entries. */
static size_t decode_symbol(const PeFile *pe, Str entries, char *room, ObjectSymbol *symbol) {
    const ObjectFile *file = &pe->object;
    Cursor cursor = object_cursor(file, str_skip(entries, SHORT_NAME_SIZE));
    uint32_t value = cursor_u32(&cursor);
    uint32_t number = pe->is_big_object ? cursor_u32(&cursor) : cursor_u16(&cursor);
    uint16_t type = cursor_u16(&cursor);
    uint8_t class = cursor_u8(&cursor), more = cursor_u8(&cursor);
    Str auxiliary = str_take(str_skip(entries, entry_size(pe)), more * entry_size(pe));
    *symbol = (ObjectSymbol){.address = value, .is_local = class == CLASS_STATIC};
    symbol->name =
        class == CLASS_FILE
            ? read_name(file, auxiliary, room)
            : without_prefix(file, read_name(file, str_take(entries, SHORT_NAME_SIZE), room));
    if (number && number <= file->section_count) {
        symbol->section = &file->sections[number - 1];
        symbol->address += symbol->section->address;
    }
    symbol->type = type_of(symbol, type, class, more);
    return auxiliary.size / entry_size(pe);
}

static void decode_table(const PeFile *pe, PeSymbols *table) {
    const ObjectFile *file = &pe->object;
    for (size_t i = 0; i < file->symbols.count; i++) table->symbols[i] = (ObjectSymbol){.name = ""};
    for (size_t i = 1; i < file->symbols.count; i++) {
        ObjectSymbol *symbol = &table->symbols[i];
        size_t offset = (i - 1) * entry_size(pe);
        i += decode_symbol(pe, str_skip(file->symbols.entries, offset), table->names + offset,
                           symbol);
        if (symbol->type == SYMBOL_FUNCTION) pe_measure_function(file, symbol);
        if (symbol->type == SYMBOL_DATA && str_starts_with(str_of(symbol->name), "__imp_"))
            symbol->size = file->is_64_bit ? 8 : 4;
    }
}

void pe_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                     ObjectSymbol *symbols) {
    const PeFile *pe = pe_of(table->file);
    const ObjectSymbol *decoded = pe->import_symbols;
    /* Callers copy tables, so they are told apart by their entries. Imports have none. */
    if (table->entries.data) {
        bool is_coff = table->entries.data == pe->object.symbols.entries.data;
        PeSymbols *lazy = is_coff ? pe->coff_symbols : pe->exports;
        if (once_begin(&lazy->once)) {
            (is_coff ? decode_table : pe_decode_exports)(pe, lazy);
            once_end(&lazy->once);
        }
        decoded = lazy->symbols;
    }
    memcpy(symbols, decoded + first, count * sizeof *symbols);
}

PeSymbols *pe_reserve_symbols(PeFile *pe, size_t count, size_t name_size) {
    Arena *arena = &pe->object.arena;
    PeSymbols *table = arena_new(arena, PeSymbols, 1);
    if (!table) return NULL;
    table->symbols = arena_allocate(arena, count, sizeof(ObjectSymbol), _Alignof(ObjectSymbol));
    table->names = arena_allocate(arena, count, name_size, 1);
    return arena->failed ? NULL : table;
}

/* A request names a section, and MSVC and clang give one name to the sections of all inline
 * functions. So each gets its function's name after a `$`, as MinGW's compilers write it. */
static bool name_comdat_sections(PeFile *pe) {
    ObjectFile *file = &pe->object;
    size_t room = 2 * file->image.size; /* symbols may share one long name */
    SymbolIterator symbols = {.table = &file->symbols};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
        if (symbol->type != SYMBOL_FUNCTION) continue;
        size_t index = (size_t)(symbol->section - file->sections);
        if (!(pe->sections[index].flags & IS_COMDAT)) continue;
        pe->sections[index].flags &= ~(uint32_t)IS_COMDAT;
        ObjectSection *section = &file->sections[index];
        size_t size = strlen(section->name) + strlen(symbol->name);
        if (size > room) break;
        room -= size;
        if (str_ends_with(str_of(section->name), symbol->name) && strchr(section->name, '$'))
            continue;
        section->name = arena_printf(&file->arena, "%s$%s", section->name, symbol->name);
        if (!section->name) return false;
    }
    return true;
}

bool pe_prepare_symbols(PeFile *pe) {
    ObjectSymbolTable *table = &pe->object.symbols;
    if (table->entries.size) table->count = 1 + table->entries.size / entry_size(pe);
    pe->coff_symbols = pe_reserve_symbols(pe, table->count, entry_size(pe));
    return pe->coff_symbols && (!pe->object.is_relocatable || name_comdat_sections(pe));
}
