/* ELF's symbol tables. */
#include "object/elf/file.h"

static size_t entry_size(const ObjectFile *file) {
    return file->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static ObjectSymbolTable table_of_type(const ObjectFile *file, uint32_t type) {
    ObjectSymbolTable table = {.file = file};
    const ObjectSection *section = elf_section_of_type(file, type);
    if (!section || section->compression) return table;
    uint32_t names = elf_section(file, section)->link;
    if (names >= file->section_count) return table;
    table.names = elf_string_table(file->sections[names].bytes);
    table.entries = section->bytes;
    table.count = section->bytes.size / entry_size(file);
    return table;
}

void elf_find_symbol_tables(ElfFile *elf) {
    ObjectFile *file = &elf->object;
    elf->no_symbols.file = file;
    file->symbols = table_of_type(file, SHT_SYMTAB);
    file->dynamic_symbols = table_of_type(file, SHT_DYNSYM);
    const ObjectSection *indexes = elf_section_of_type(file, SHT_SYMTAB_SHNDX);
    if (indexes) file->symbols.section_indexes = indexes->bytes;
}

ALWAYS_INLINE const ObjectSection *section_of(const ObjectSymbolTable *table, size_t symbol,
                                              uint32_t index) {
    if (UNLIKELY(index >= SHN_LORESERVE)) {
        if (index != SHN_XINDEX) return NULL;
        Cursor wide = object_cursor(table->file, str_skip(table->section_indexes, symbol * 4));
        index = cursor_u32(&wide);
    }
    return index && index < table->file->section_count ? &table->file->sections[index] : NULL;
}

ALWAYS_INLINE ObjectSymbol decode_symbol(const ObjectSymbolTable *table, size_t index,
                                         bool is_64_bit, bool big_endian) {
    static const uint8_t types[16] = {
        [STT_NOTYPE] = SYMBOL_UNTYPED,
        [STT_OBJECT] = SYMBOL_DATA,
        [STT_FUNC] = SYMBOL_FUNCTION,
        [STT_SECTION] = SYMBOL_SECTION,
        [STT_FILE] = SYMBOL_SOURCE_FILE,
        [STT_TLS] = SYMBOL_THREAD_LOCAL,
        [STT_GNU_IFUNC] = SYMBOL_INDIRECT_FUNCTION,
    };
    size_t size = is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    Cursor cursor = cursor_over(table->entries.data + index * size, size, big_endian);
    ObjectSymbol symbol = {.name = elf_string(table->names, cursor_u32(&cursor))};
    if (!is_64_bit) {
        symbol.address = cursor_u32(&cursor);
        symbol.size = cursor_u32(&cursor);
    }
    uint8_t info = cursor_u8(&cursor);
    cursor_u8(&cursor); /* its visibility */
    symbol.section = section_of(table, index, cursor_u16(&cursor));
    if (is_64_bit) {
        symbol.address = cursor_u64(&cursor);
        symbol.size = cursor_u64(&cursor);
    }
    symbol.type = types[ELF64_ST_TYPE(info)];
    symbol.is_local = ELF64_ST_BIND(info) == STB_LOCAL;
    symbol.is_weak = ELF64_ST_BIND(info) == STB_WEAK;
    return symbol;
}

void elf_read_symbols(const ObjectSymbolTable *table, size_t first, size_t count,
                      ObjectSymbol *symbols) {
    const ObjectFile *file = table->file;
    /* The usual layout gets a loop with no tests of it: a large program has a million symbols. */
    if (file->is_64_bit && !file->big_endian)
        for (size_t i = 0; i < count; i++)
            symbols[i] = decode_symbol(table, first + i, true, false);
    else
        for (size_t i = 0; i < count; i++)
            symbols[i] = decode_symbol(table, first + i, file->is_64_bit, file->big_endian);

    for (size_t i = 0; file->machine == MACHINE_ARM && i < count; i++) {
        symbols[i].is_thumb = object_symbol_is_function(&symbols[i]) && (symbols[i].address & 1);
        symbols[i].address -= symbols[i].is_thumb;
    }
    for (size_t i = 0; file->is_relocatable && i < count; i++)
        if (symbols[i].section) symbols[i].address += symbols[i].section->address;
    const ElfDescriptors *descriptors = &elf_of(file)->descriptors;
    for (size_t i = 0; descriptors->file && i < count; i++)
        elf_follow_descriptor(descriptors, &symbols[i]);
}
