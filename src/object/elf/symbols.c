#include "object/elf/symbols.h"

static size_t entry_size(const ElfFile *file) {
    return file->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

ElfSymbolTable elf_symbol_table(const ElfFile *file, const ElfSection *section) {
    ElfSymbolTable table = {.file = file};
    if (!section || section->link >= file->section_count || section->compression) return table;
    table.names = &file->sections[section->link];
    table.entries = section->bytes;
    table.count = section->bytes.size / entry_size(file);
    if (file->section_count >= SHN_LORESERVE && section->type == SHT_SYMTAB) {
        const ElfSection *indexes = elf_section_of_type(file, SHT_SYMTAB_SHNDX);
        if (indexes) table.wide_section_indexes = indexes->bytes;
    }
    return table;
}

ALWAYS_INLINE const ElfSection *section_of(const ElfSymbolTable *table, size_t symbol,
                                           uint32_t index) {
    if (index == SHN_XINDEX) {
        Cursor wide = elf_cursor(table->file, str_skip(table->wide_section_indexes, symbol * 4));
        index = cursor_u32(&wide);
    } else if (index >= SHN_LORESERVE) {
        return NULL;
    }
    return index && index < table->file->section_count ? &table->file->sections[index] : NULL;
}

ALWAYS_INLINE ElfSymbol decode_symbol(const ElfSymbolTable *table, size_t index) {
    const ElfFile *file = table->file;
    size_t size = entry_size(file);
    Cursor cursor = cursor_over(table->entries.data + index * size, size, file->big_endian);
    ElfSymbol symbol = {.name = elf_string(table->names, cursor_u32(&cursor))};
    if (!file->is_64_bit) {
        symbol.address = cursor_u32(&cursor);
        symbol.size = cursor_u32(&cursor);
    }
    uint8_t info = cursor_u8(&cursor);
    cursor_u8(&cursor); /* its visibility */
    symbol.section = section_of(table, index, cursor_u16(&cursor));
    if (file->is_64_bit) {
        symbol.address = cursor_u64(&cursor);
        symbol.size = cursor_u64(&cursor);
    }
    symbol.type = ELF64_ST_TYPE(info);
    symbol.binding = ELF64_ST_BIND(info);
    if (file->machine == EM_ARM && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)) {
        symbol.is_thumb = symbol.address & 1;
        symbol.address -= symbol.is_thumb;
    }
    if (file->type == ET_REL && symbol.section) symbol.address += symbol.section->address;
    return symbol;
}

ElfSymbol elf_symbol(const ElfSymbolTable *table, size_t index) {
    return index < table->count ? decode_symbol(table, index) : (ElfSymbol){.name = ""};
}

/* `$a`, `$t`, `$d` and `$x` say what kind of bytes follow. RISC-V adds its extensions to `$x`. */
static bool is_mapping_symbol(const ElfFile *file, const char *name) {
    if (name[0] != '$' || !name[1] || !strchr("atdx", name[1])) return false;
    if (file->machine == EM_RISCV) return true;
    return (file->machine == EM_ARM || file->machine == EM_AARCH64) && (!name[2] || name[2] == '.');
}

bool elf_symbol_is_named_thing(const ElfFile *file, const ElfSymbol *symbol) {
    if (!symbol->section || !(symbol->section->flags & SHF_ALLOC)) return false;
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) return true;
    if (symbol->type != STT_NOTYPE && symbol->type != STT_OBJECT) return false;
    const char *name = symbol->name;
    return *name && !str_starts_with(str_of(name), ".L") && !is_mapping_symbol(file, name);
}

/* Ranks, which only choose among aliases. */
enum { RANK_LABEL, RANK_UNTYPED, RANK_TYPED };

typedef struct {
    Symbol *symbols;
    size_t count;
    RangeMapBuilder builder;
} Gathering;

static bool is_of_kind(const ElfSymbol *symbol, SymbolKind kind) {
    return symbol->section && elf_section_is_code(symbol->section) == (kind == SYMBOLS_OF_CODE);
}

static size_t count_of_kind(const ElfSymbolTable *table, SymbolKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        ElfSymbol symbol = decode_symbol(table, i);
        count += is_of_kind(&symbol, kind);
    }
    return count;
}

static uint32_t rank_of(const ElfSymbol *symbol) {
    if (!symbol->size) return RANK_LABEL;
    return symbol->type == STT_NOTYPE ? RANK_UNTYPED : RANK_TYPED;
}

static bool gather(Gathering *found, const ElfSymbolTable *table, SymbolKind kind) {
    if (!array_reserve(&found->builder.ranges, table->count)) return false;
    const char *source_file = NULL;
    for (size_t i = 0; i < table->count; i++) {
        ElfSymbol symbol = decode_symbol(table, i);
        if (symbol.type == STT_FILE) source_file = *symbol.name ? symbol.name : NULL;
        if (!is_of_kind(&symbol, kind) || !elf_symbol_is_named_thing(table->file, &symbol))
            continue;
        if (symbol.address - symbol.section->address >= symbol.section->size) continue;

        uint64_t section_end = symbol.section->address + symbol.section->size;
        Range range = {symbol.address, symbol.size ? symbol.address + symbol.size : section_end,
                       (uint32_t)found->count, rank_of(&symbol)};
        range_builder_add(&found->builder, range);
        found->symbols[found->count++] =
            (Symbol){symbol.name, symbol.binding == STB_LOCAL ? source_file : NULL, symbol.address,
                     .size = symbol.size};
    }
    return true;
}

/* Keeps the best of each address's aliases, and ends each label where the next symbol starts. */
static bool settle_overlaps(Gathering *found) {
    RangeMapBuilder *builder = &found->builder;
    Range *ranges = builder->ranges.items;
    if (!array_reserve(&builder->spare, builder->ranges.count)) return false;
    ranges_sort(ranges, builder->spare.items, builder->ranges.count);
    size_t kept = 0;
    for (size_t i = 0; i < builder->ranges.count; i++) {
        Range range = ranges[i];
        Range *last = kept ? &ranges[kept - 1] : NULL;
        if (last && last->start == range.start) {
            if (range.rank > last->rank || (range.rank == last->rank && range.end >= last->end))
                *last = range;
            found->symbols[last->value].has_aliases = true;
            continue;
        }
        if (last && last->rank == RANK_LABEL) last->end = MIN(last->end, range.start);
        ranges[kept++] = range;
    }
    for (size_t i = 0; i < kept; i++) ranges[i].rank = 0;
    builder->ranges.count = kept;
    return true;
}

bool symbol_map_init(SymbolMap *map, const ElfSymbolTable *tables, size_t table_count,
                     SymbolKind kind, Arena *arena) {
    *map = (SymbolMap){0};
    size_t most = 0;
    for (size_t i = 0; i < table_count; i++) most += count_of_kind(&tables[i], kind);
    Gathering found = {.symbols = arena_allocate(arena, most, sizeof(Symbol), _Alignof(Symbol))};
    bool built = found.symbols != NULL;
    for (size_t i = 0; built && i < table_count; i++) built = gather(&found, &tables[i], kind);

    built = built && settle_overlaps(&found) &&
            range_builder_finish(&found.builder, arena, &map->by_address);
    map->symbols = found.symbols;
    map->count = built ? found.count : 0;
    range_builder_deinit(&found.builder);
    return built;
}
