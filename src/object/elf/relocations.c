/* ELF's relocation tables, in each of their encodings: REL, RELA and CREL. */
#include "object/content.h"
#include "object/elf/file.h"

static bool is_relocation_table(const ElfSection *section) {
    return section->type == SHT_REL || section->type == SHT_RELA || section->type == SHT_CREL;
}

static size_t entry_size(const ObjectFile *file, const RelocationTable *table) {
    return (size_t)(file->is_64_bit ? 8 : 4) * (table->has_addends ? 3 : 2);
}

static ObjectRelocation read_entry(const ObjectFile *file, bool has_addend, Cursor *cursor) {
    ObjectRelocation relocation = {.address = object_word(file, cursor)};
    uint64_t info = object_word(file, cursor);
    relocation.type = (uint32_t)(file->is_64_bit ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
    relocation.symbol = (uint32_t)(file->is_64_bit ? ELF64_R_SYM(info) : ELF32_R_SYM(info));
    if (file->machine == MACHINE_MIPS && file->is_64_bit && !file->big_endian) {
        /* Its info is a 32-bit symbol and four single bytes, not one 64-bit number. */
        relocation.symbol = (uint32_t)info;
        relocation.type = __builtin_bswap32((uint32_t)(info >> 32));
    }
    if (has_addend)
        relocation.addend =
            file->is_64_bit ? (int64_t)cursor_u64(cursor) : (int32_t)cursor_u32(cursor);
    return relocation;
}

void elf_read_relocations(const RelocationTable *table, size_t first, size_t count,
                          ObjectRelocation *relocations) {
    const ObjectFile *file = table->symbols->file;
    uint64_t start = table->section ? table->section->address : 0;
    Cursor cursor = object_cursor(file, str_skip(table->entries, first * entry_size(file, table)));
    for (size_t i = 0; i < count; i++) {
        relocations[i] = table->unpacked ? table->unpacked[first + i]
                                         : read_entry(file, table->has_addends, &cursor);
        relocations[i].address += start;
    }
    const ElfDescriptors *descriptors = &elf_of(file)->descriptors;
    for (size_t i = 0; descriptors->file == file && descriptors->places && i < count; i++)
        elf_redirect_branch(descriptors, &relocations[i]);
}

/* CREL gives each member as a difference from the entry before. An entry starts with a ULEB128 of
 * up to 67 bits: the offset's difference, above flags that say which other members follow. The
 * format is LLVM's, in decodeCrel of llvm/Object/ELF.h. */
static bool unpack_crel(ObjectFile *file, RelocationTable *table, Error *error) {
    enum { NEW_SYMBOL = 1, NEW_TYPE = 2, NEW_ADDEND = 4 };
    Cursor cursor = object_cursor(file, table->entries);
    uint64_t header = cursor_uleb(&cursor), count = header >> 3;
    table->has_addends = header & NEW_ADDEND;
    unsigned shift = header & 3, flag_bits = table->has_addends ? 3 : 2;
    if (count > cursor_left(&cursor)) return FAIL(error, STRATA_BAD_INPUT, "is cut short");
    ObjectRelocation *unpacked = arena_new(&file->arena, ObjectRelocation, count);
    if (!unpacked) return FAIL_NO_MEMORY(error);

    uint64_t offset = 0, addend = 0;
    uint32_t symbol = 0, type = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t first = cursor_u8(&cursor);
        offset += (first & 0x7fU) >> flag_bits;
        if (first & 0x80) offset += cursor_uleb(&cursor) << (7 - flag_bits);
        if (first & NEW_SYMBOL) symbol += (uint32_t)cursor_sleb(&cursor);
        if (first & NEW_TYPE) type += (uint32_t)cursor_sleb(&cursor);
        if (first & header & NEW_ADDEND) addend += (uint64_t)cursor_sleb(&cursor);
        unpacked[i] =
            file->is_64_bit
                ? (ObjectRelocation){offset << shift, type, symbol, (int64_t)addend}
                : (ObjectRelocation){(uint32_t)(offset << shift), type, symbol, (int32_t)addend};
    }
    table->unpacked = unpacked;
    table->count = count;
    return !cursor.failed || FAIL(error, STRATA_BAD_INPUT, "is cut short");
}

static const ObjectSymbolTable *symbols_of(const ElfFile *elf, const ElfSection *list) {
    uint32_t type = list->link < elf->object.section_count ? elf->sections[list->link].type : 0;
    if (type == SHT_SYMTAB) return &elf->object.symbols;
    return type == SHT_DYNSYM ? &elf->object.dynamic_symbols : &elf->no_symbols;
}

static bool read_table(ElfFile *elf, size_t index, RelocationTable *table, Error *error) {
    ObjectFile *file = &elf->object;
    const ElfSection *list = &elf->sections[index];
    *table = (RelocationTable){.symbols = symbols_of(elf, list),
                               .has_addends = list->type == SHT_RELA,
                               .entries = file->sections[index].bytes};
    if (file->is_relocatable) {
        table->section = &file->sections[list->info];
        file->sections[list->info].relocations = table;
    }
    if (file->sections[index].compression &&
        !object_inflate_section(file, &file->sections[index], &table->entries, error))
        return false;
    if (list->type == SHT_CREL && table->entries.size) return unpack_crel(file, table, error);
    table->count = table->entries.size / entry_size(file, table);
    return true;
}

/* Whether a section holds relocations that are yet to be applied. A linked file may keep tables
 * that have been applied already; only those that get loaded are left for the loader. */
static bool is_pending(const ElfFile *elf, const ElfSection *list) {
    if (!is_relocation_table(list)) return false;
    if (elf->object.is_relocatable) return list->info < elf->object.section_count;
    return list->flags & SHF_ALLOC;
}

bool elf_find_relocation_tables(ElfFile *elf, Error *error) {
    ObjectFile *file = &elf->object;
    size_t count = 0;
    uint64_t stored = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        file->has_packed_relocations |= elf->sections[i].type == SHT_RELR;
        if (!is_pending(elf, &elf->sections[i])) continue;
        count++;
        stored += file->sections[i].bytes.size;
    }
    if (stored > file->image.size)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: its relocation tables overlap");
    file->relocation_tables = arena_new(&file->arena, RelocationTable, count);
    if (!file->relocation_tables) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < file->section_count; i++) {
        if (!is_pending(elf, &elf->sections[i]) ||
            read_table(elf, i, &file->relocation_tables[file->relocation_table_count++], error))
            continue;
        error_prefix(error, "%s", file->sections[i].name);
        return false;
    }
    return true;
}
