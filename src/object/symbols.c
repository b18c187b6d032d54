#include "object/symbols.h"

#include "object/format.h"

ObjectSymbol object_symbol(const ObjectSymbolTable *table, size_t index) {
    ObjectSymbol symbol = {.name = ""};
    if (index < table->count) table->file->format->read_symbols(table, index, 1, &symbol);
    return symbol;
}

void symbol_iterator_refill(SymbolIterator *iterator) {
    const ObjectSymbolTable *table = iterator->table;
    size_t count = MIN(table->count - iterator->next, OBJECT_BATCH_SIZE);
    table->file->format->read_symbols(table, iterator->next, count, iterator->batch);
}

/* `$a`, `$t`, `$d` and `$x` say what kind of bytes follow. RISC-V adds its extensions to `$x`. */
static bool is_mapping_symbol(const ObjectFile *file, const char *name) {
    if (name[0] != '$' || !name[1] || !strchr("atdx", name[1])) return false;
    if (file->machine == MACHINE_RISCV) return true;
    return (file->machine == MACHINE_ARM || file->machine == MACHINE_AARCH64) &&
           (!name[2] || name[2] == '.');
}

bool object_symbol_names_something(const ObjectFile *file, const ObjectSymbol *symbol) {
    if (!symbol->section || !symbol->section->is_loaded) return false;
    if (object_symbol_is_function(symbol)) return true;
    if (symbol->type != SYMBOL_UNTYPED && symbol->type != SYMBOL_DATA) return false;
    const char *name = symbol->name, *prefix = file->format->label_prefix;
    bool is_label = prefix && *name == *prefix && str_starts_with(str_of(name), prefix);
    return *name && !is_label && !is_mapping_symbol(file, name);
}

/* Ranks, which only choose among aliases. */
enum { RANK_LABEL, RANK_UNTYPED, RANK_TYPED };

typedef struct {
    Symbol *symbols;
    size_t count;
    RangeMapBuilder builder;
} SymbolMapBuilder;

static bool is_of_kind(const ObjectSymbol *symbol, SymbolKind kind) {
    return symbol->section && symbol->section->is_code == (kind == SYMBOLS_OF_CODE);
}

static size_t count_of_kind(const ObjectSymbolTable *table, SymbolKind kind) {
    size_t count = 0;
    SymbolIterator symbols = {.table = table};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));)
        count += is_of_kind(symbol, kind);
    return count;
}

static uint32_t rank_of(const ObjectSymbol *symbol) {
    if (!symbol->size || symbol->size_is_limit) return RANK_LABEL;
    return symbol->type == SYMBOL_UNTYPED ? RANK_UNTYPED : RANK_TYPED;
}

static bool gather(SymbolMapBuilder *found, const ObjectSymbolTable *table, SymbolKind kind) {
    if (!array_reserve(&found->builder.ranges, table->count)) return false;
    const char *source_file = NULL;
    SymbolIterator symbols = {.table = table};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
        if (symbol->type == SYMBOL_SOURCE_FILE) source_file = *symbol->name ? symbol->name : NULL;
        if (!is_of_kind(symbol, kind) || !object_symbol_names_something(table->file, symbol))
            continue;
        if (symbol->address - symbol->section->address >= symbol->section->size) continue;

        uint64_t section_end = symbol->section->address + symbol->section->size;
        Range range = {symbol->address, symbol->size ? symbol->address + symbol->size : section_end,
                       (uint32_t)found->count, rank_of(symbol)};
        range_builder_add(&found->builder, range);
        found->symbols[found->count++] = (Symbol){
            symbol->name, symbol->is_local ? source_file : NULL, symbol->address,
            .size = symbol->size_is_limit ? 0 : symbol->size, .is_local = symbol->is_local};
    }
    return true;
}

/* Keeps the best of each address's aliases, and ends each label where the next symbol starts. */
static bool settle_overlaps(SymbolMapBuilder *found) {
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

/* Marks where things start that have no name. False if some may be missing, as a stripped file's
 * static variables are. */
static bool find_unnamed_data(const ObjectSymbolTable *table, RangeMapBuilder *starts) {
    bool has_locals = table->file->is_relocatable;
    SymbolIterator symbols = {.table = table};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
        has_locals |= symbol->is_local && symbol->section;
        if (symbol->type == SYMBOL_PRIVATE && is_of_kind(symbol, SYMBOLS_OF_DATA))
            range_builder_add(starts, (Range){.start = symbol->address, UINT64_MAX});
    }
    return has_locals;
}

static void find_function_starts(const ObjectFile *file, RangeMapBuilder *starts) {
    DeclaredFunctions functions = {0};
    starts->failed |= !object_find_functions(file, &functions);
    for (size_t i = 0; i < functions.count; i++)
        range_builder_add(starts, (Range){.start = functions.items[i].address, UINT64_MAX});
    array_deinit(&functions);
}

/* For a table with no sizes, whose symbols so far run to the next one: ends each where anything
 * else is known to start, so that none is taken for the unnamed code or data after it. */
static bool end_at_unnamed(SymbolMapBuilder *found, const ObjectSymbolTable *table,
                           SymbolKind kind) {
    RangeMapBuilder others = {0};
    bool gives_sizes = false;
    if (kind == SYMBOLS_OF_CODE) find_function_starts(table->file, &others);
    else gives_sizes = find_unnamed_data(table, &others);
    bool whole = !others.failed && array_reserve(&others.spare, others.ranges.count);
    if (whole) ranges_sort(others.ranges.items, others.spare.items, others.ranges.count);
    for (size_t i = 0, next = 0; whole && i < found->builder.ranges.count; i++) {
        Range *range = &found->builder.ranges.items[i];
        while (next < others.ranges.count && others.ranges.items[next].start <= range->start)
            next++;
        if (next < others.ranges.count)
            range->end = MIN(range->end, others.ranges.items[next].start);
        if (gives_sizes) found->symbols[range->value].size = range->end - range->start;
    }
    range_builder_deinit(&others);
    return whole;
}

bool symbol_map_init(SymbolMap *map, const ObjectSymbolTable *tables, size_t table_count,
                     SymbolKind kind, Arena *arena) {
    *map = (SymbolMap){0};
    size_t most = 0;
    for (size_t i = 0; i < table_count; i++) most += count_of_kind(&tables[i], kind);
    SymbolMapBuilder found = {.symbols =
                                  arena_allocate(arena, most, sizeof(Symbol), _Alignof(Symbol))};
    bool built = found.symbols != NULL;
    for (size_t i = 0; built && i < table_count; i++) built = gather(&found, &tables[i], kind);

    built = built && settle_overlaps(&found);
    for (size_t i = 0; built && i < table_count; i++)
        if (tables[i].count && tables[i].file->lacks_symbol_sizes)
            built = end_at_unnamed(&found, &tables[i], kind);
    built = built && range_builder_finish(&found.builder, arena, &map->by_address);
    map->symbols = found.symbols;
    map->count = built ? found.count : 0;
    range_builder_deinit(&found.builder);
    return built;
}
