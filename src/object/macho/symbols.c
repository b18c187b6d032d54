/* Mach-O's symbol table. Names are given as the source has them, without the `_` that the format
 * puts first. Entries have neither a type nor a size, so a symbol's section says what it is. */
#include "object/macho/file.h"

/* `strip` leaves one local symbol, as a note for Apple's debugger. */
#define LOCALS_LEFT_BY_STRIP 1

static size_t entry_size(const ObjectFile *file) {
    return file->is_64_bit ? 16 : 12;
}

void macho_find_symbol_tables(MachoFile *macho, size_t defined, size_t locals) {
    ObjectFile *file = &macho->object;
    Str entries = macho->linkedit[LINKEDIT_SYMBOLS];
    Str names = whole_strings(macho->linkedit[LINKEDIT_STRINGS]);
    macho->symbol_count = entries.size / entry_size(file);
    file->symbols = file->dynamic_symbols = (ObjectSymbolTable){.file = file};
    macho->targets =
        (ObjectSymbolTable){file, macho_import_target(macho, 0), entries, .names = names};

    /* With no list of functions, a stripped file's symbols can't be taken to run to the next. */
    bool is_partial = !file->is_relocatable && macho->type != MH_DSYM &&
                      locals <= LOCALS_LEFT_BY_STRIP &&
                      !macho->linkedit[LINKEDIT_FUNCTION_STARTS].size;
    *(is_partial ? &file->dynamic_symbols : &file->symbols) =
        (ObjectSymbolTable){file, MIN(defined, macho->symbol_count), entries, .names = names};
}

bool macho_has_debug_map(const MachoFile *macho) {
    enum { TYPE_OFFSET = 4 };
    Str entries = macho->linkedit[LINKEDIT_SYMBOLS];
    for (size_t at = TYPE_OFFSET; at < entries.size; at += entry_size(&macho->object))
        if (entries.data[at] == N_OSO) return true;
    return false;
}

static const char *without_prefix(const char *name) {
    return name + (*name == '_');
}

static ObjectSymbol decode_symbol(const ObjectSymbolTable *table, size_t index) {
    const MachoFile *macho = macho_of(table->file);
    const ObjectFile *file = table->file;
    Cursor cursor = macho_cursor(table->entries, index * entry_size(file));
    uint32_t offset = cursor_u32(&cursor);
    uint8_t type = cursor_u8(&cursor), section = cursor_u8(&cursor);
    /* These entries are for dsymutil: they say which object each function came from. */
    if (type & N_STAB) return (ObjectSymbol){.name = ""};
    cursor_u16(&cursor); /* hints for the linker */
    const char *name = offset && offset < table->names.size ? table->names.data + offset : "";
    ObjectSymbol symbol = {without_prefix(name), object_word(file, &cursor), .type = SYMBOL_UNTYPED,
                           .is_local = !(type & N_EXT)};
    if ((type & N_TYPE) != N_SECT || section == 0 || section > macho->header_count) return symbol;
    symbol.section = &file->sections[section - 1];
    symbol.address += symbol.section->address - macho->sections[section - 1].stated_address;
    if (symbol.is_local && (*name == 'L' || *name == 'l')) symbol.type = SYMBOL_PRIVATE;
    else symbol.type = symbol.section->is_code ? SYMBOL_FUNCTION : SYMBOL_DATA;
    return symbol;
}

static ObjectSymbol decode_target(const MachoFile *macho, size_t target) {
    if (target == 0) return (ObjectSymbol){.name = ""};
    if (target < macho_section_target(macho, 0)) return decode_symbol(&macho->targets, target - 1);
    if (target >= macho_import_target(macho, 0))
        return (ObjectSymbol){
            without_prefix(macho->imports[target - macho_import_target(macho, 0)]),
            .type = SYMBOL_UNTYPED};
    const ObjectSection *section = &macho->object.sections[target - macho_section_target(macho, 0)];
    return (ObjectSymbol){"", section->address, .section = section, SYMBOL_SECTION,
                          .is_local = true};
}

void macho_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                        ObjectSymbol *symbols) {
    const MachoFile *macho = macho_of(table->file);
    for (size_t i = 0; i < count; i++)
        symbols[i] = table == &macho->targets ? decode_target(macho, first + i)
                                              : decode_symbol(table, first + i);
}

/* An entry for something that is local or absolute has a high bit set, and so names no symbol. */
uint32_t macho_indirect_target(const MachoFile *macho, const MachoSection *section, size_t index) {
    Cursor entry = macho_cursor(macho->linkedit[LINKEDIT_INDIRECT_SYMBOLS],
                                (section->first_indirect + (uint64_t)index) * sizeof(uint32_t));
    uint32_t symbol = cursor_u32(&entry);
    return !entry.failed && symbol < macho->symbol_count ? macho_symbol_target(symbol) : 0;
}
