/* The functions and static variables that a unit declares, by symbol and by address. */
#include "base/hash.h"
#include "debuginfo/dwarf/declarations/reader.h"
#include "debuginfo/dwarf/variables/storage.h"

/* dwz moves shared declarations to partial units, which import each other. */
#define MAX_IMPORT_DEPTH 8

typedef struct {
    uint64_t key; /* a hash of a symbol, or an address */
    EntryPlace place;
} GlobalEntry;

typedef ARRAY(GlobalEntry) GlobalEntries;

/* Sorted by key. */
typedef struct {
    const GlobalEntry *entries;
    const uint64_t *keys;
    size_t count;
} GlobalIndex;

typedef struct {
    GlobalIndex by_symbol, by_address;
} UnitGlobals;

typedef struct {
    DwarfDeclarations *reader;
    GlobalEntries symbols, addresses;
    Map imported;
} GlobalGatherer;

static void gather(GlobalGatherer *gatherer, DwarfUnit *unit, int depth);

static void gather_import(GlobalGatherer *gatherer, DwarfUnit *unit, DwarfEntry *entry, int depth) {
    DwarfDeclarations *reader = gatherer->reader;
    unit = unit_follow(unit, entry_value(entry, AT_IMPORT), reader->parser, entry);
    bool is_new = false;
    if (unit && depth < MAX_IMPORT_DEPTH)
        declarations_check(reader, map_insert(&gatherer->imported, (uintptr_t)unit, &is_new));
    if (is_new) gather(gatherer, unit, depth + 1);
}

static void gather(GlobalGatherer *gatherer, DwarfUnit *unit, int depth) {
    DwarfDeclarations *reader = gatherer->reader;
    for (TreeWalk walk = tree_walk_unit(unit, reader->parser); tree_walk_next(&walk);) {
        uint16_t tag = walk.abbrev->tag;
        if (tag != DW_TAG_variable && tag != DW_TAG_subprogram && tag != DW_TAG_imported_unit)
            continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (tag == DW_TAG_imported_unit) {
            gather_import(gatherer, unit, &entry, depth);
            continue;
        }
        GlobalEntry global = {.place = {unit, walk.offset}};
        bool is_static = storage_address(unit, entry_value(&entry, AT_LOCATION), &global.key);
        if (is_static) declarations_check(reader, array_push(&gatherer->addresses, global));
        bool is_local = tag == DW_TAG_variable && walk.depth > 1 &&
                        !entry_has(&entry, AT_LINKAGE_NAME) && !entry_has(&entry, AT_EXTERNAL);
        const char *symbol = is_local ? NULL : entry_symbol(unit, &entry, reader->parser);
        global.key = symbol ? hash_str(str_of(symbol)) : 0;
        if (symbol) declarations_check(reader, array_push(&gatherer->symbols, global));
    }
}

/* Among equals the last entry wins, since a definition follows its declarations. */
static int compare_globals(const void *left, const void *right) {
    const GlobalEntry *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->place.offset, b->place.offset);
}

static GlobalIndex make_index(Arena *arena, GlobalEntries *found) {
    array_sort(found, compare_globals);
    uint64_t *keys = arena_new(arena, uint64_t, found->count);
    for (size_t i = 0; keys && i < found->count; i++) keys[i] = found->items[i].key;
    GlobalIndex index = {arena_copy(arena, found->items, found->count), keys, found->count};
    array_deinit(found);
    return index.entries && keys ? index : (GlobalIndex){0};
}

static const UnitGlobals *globals_of(DwarfDeclarations *reader, DwarfUnit *unit) {
    static const UnitGlobals none = {0};
    MapValue *slot = unit ? map_insert(&reader->globals, (uintptr_t)unit, NULL) : NULL;
    if (!unit || !declarations_check(reader, slot)) return &none;
    if (!slot->pointer) {
        GlobalGatherer gatherer = {.reader = reader};
        gather(&gatherer, unit, 0);
        map_deinit(&gatherer.imported);
        Arena *arena = &reader->base.arena;
        UnitGlobals globals = {make_index(arena, &gatherer.symbols),
                               make_index(arena, &gatherer.addresses)};
        slot->pointer = arena_copy(arena, &globals, 1);
    }
    return slot->pointer ? slot->pointer : &none;
}

static const GlobalEntry *last_at_or_below(const GlobalIndex *index, uint64_t key) {
    size_t passed = count_at_or_below(index->keys, index->count, key);
    return passed ? &index->entries[passed - 1] : NULL;
}

static GlobalDeclaration describe(DwarfDeclarations *reader, EntryPlace place) {
    DwarfEntry entry;
    if (!unit_read_entry(place.unit, place.offset, reader->parser, &entry))
        return (GlobalDeclaration){0};
    const char *name = entry_plain_name(place.unit, &entry, reader->parser);
    const DataType *type = entry.tag == DW_TAG_subprogram
                               ? dwarf_type_at(reader, place)
                               : dwarf_type_of(reader, place.unit, &entry);
    DwarfValue external;
    GlobalDeclaration global = {
        name, name ? type : NULL, 0,
        entry_inherit(place.unit, &entry, AT_EXTERNAL, reader->parser, &external)};
    if (!storage_address(place.unit, entry_value(&entry, AT_LOCATION), &global.address))
        global.address = 0;
    return global;
}

GlobalDeclaration dwarf_declaration_of_symbol(DeclarationReader *base,
                                              const FunctionVariables *function, Str symbol) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    uint64_t key = hash_str(symbol);
    for (size_t i = 0; i < COUNT_OF(function->units); i++) {
        const GlobalEntry *found =
            last_at_or_below(&globals_of(reader, function->units[i])->by_symbol, key);
        if (found && found->key == key) return describe(reader, found->place);
    }
    return (GlobalDeclaration){0};
}

GlobalDeclaration dwarf_declaration_at(DeclarationReader *base, const FunctionVariables *function,
                                       uint64_t address) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    const GlobalEntry *found =
        last_at_or_below(&globals_of(reader, function->units[0])->by_address, address);
    /* Linkers move discarded variables to 0. */
    if (!found || found->key == 0) return (GlobalDeclaration){0};
    GlobalDeclaration global = describe(reader, found->place);
    bool holds = global.type && address - found->key < type_size(base, global.type);
    return holds ? global : (GlobalDeclaration){0};
}
