#include "inputs/binary/routines.h"

#include "base/map.h"

#include <inttypes.h>

static void add_symbols(Routines *routines) {
    const SymbolMap *map = routines->symbols;
    for (size_t i = 0; i < map->count; i++) {
        const Symbol *symbol = &map->symbols[i];
        Routine routine = {symbol->name, symbol->address, .size = symbol->size};
        /* Linux puts a symbol on the padding before each function. */
        routine.is_hidden = !*symbol->name || strncmp(symbol->name, "__pfx_", 6) == 0;
        if (symbol->size == 0) {
            const Symbol *holder = symbol_map_find(map, symbol->address);
            uint64_t end = UINT64_MAX;
            range_map_limit(&map->by_address, symbol->address, &end);
            routine.size = end - symbol->address;
            routine.is_hidden |= !holder || holder->address != symbol->address;
        }
        routines->all.items[routines->all.count++] = routine;
    }
}

/* A stripped file still tells where its functions are, in the search table of .eh_frame_hdr (Linux
 * Standard Base, "Exception Frames"). Every linker writes that with the same encodings. */
static bool add_unwound(Routines *routines, const ElfFile *file) {
    const ElfSection *header = elf_section_named(file, ".eh_frame_hdr");
    const ElfSection *frames = elf_section_named(file, ".eh_frame");
    if (!header || !frames || !str_starts_with(header->bytes, "\x01\x1b\x03\x3b")) return true;
    for (Cursor table = elf_cursor(file, str_skip(header->bytes, 12)); cursor_left(&table) >= 8;) {
        uint64_t start = header->address + (uint64_t)(int32_t)cursor_u32(&table);
        uint64_t frame = header->address + (uint64_t)(int32_t)cursor_u32(&table);
        Cursor entry = elf_cursor(file, str_skip(frames->bytes, frame - frames->address));
        cursor_skip(&entry, 12); /* its length, its CIE and its start */
        uint32_t size = cursor_u32(&entry);
        const ElfSection *section = elf_section_at(file, start);
        if (!size || !section || !elf_section_is_code(section) || strstr(section->name, "plt") ||
            symbol_map_find(routines->symbols, start))
            continue;
        const char *name = arena_printf(&routines->arena, "sub_%" PRIx64, start);
        if (!name || !array_push(&routines->all, (Routine){name, start, .size = size}))
            return false;
    }
    return true;
}

static bool link_aliases(Routines *routines) {
    Map firsts = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < routines->symbols->count; i++) {
        if (!routines->symbols->symbols[i].has_aliases) continue;
        MapValue *first = map_insert(&firsts, routines->all.items[i].address, NULL);
        whole = first != NULL;
        if (first && symbol_map_find(routines->symbols, routines->all.items[i].address) ==
                         &routines->symbols->symbols[i])
            first->pointer = &routines->all.items[i];
    }
    for (size_t i = routines->all.count; i-- > 0;) {
        Routine *routine = &routines->all.items[i];
        const MapValue *found = map_find(&firsts, routine->address);
        Routine *first = routine->first_alias = found && found->pointer ? found->pointer : routine;
        if (first == routine) continue;
        routine->next_alias = first->next_alias;
        first->next_alias = routine;
    }
    map_deinit(&firsts);
    return whole;
}

/* `f` for f.cold and f.cold.2; empty for any other name. */
static Str name_of_owner(const char *name) {
    const char *suffix = strstr(name, ".cold");
    bool is_cold = suffix && !suffix[5 + strspn(suffix + 5, ".0123456789")];
    return is_cold ? str_between(name, suffix) : (Str){0};
}

/* Of the functions with the right name, a part's own is a static one listed near it under the same
 * source file, or else the global one. Lower is better. */
static size_t remoteness(const Routines *routines, const Routine *part, const Routine *function) {
    size_t a = (size_t)(part - routines->all.items), b = (size_t)(function - routines->all.items);
    const Symbol *symbols = routines->symbols->symbols;
    if (symbols[a].file == symbols[b].file) return MAX(a, b) - MIN(a, b);
    return symbols[b].file ? SIZE_MAX : SIZE_MAX - 1;
}

/* While this runs, `next_part` chains the parts that have one name. */
static bool find_owners(Routines *routines) {
    StrMap parts = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < routines->symbols->count; i++) {
        Routine *part = &routines->all.items[i];
        Str name = name_of_owner(part->name);
        if (!name.size) continue;
        MapValue *chain = str_map_insert(&parts, name, NULL);
        if (!(whole = chain != NULL)) break;
        part->next_part = chain->pointer;
        chain->pointer = part;
    }
    for (size_t i = 0; parts.count && i < routines->symbols->count; i++) {
        Routine *function = &routines->all.items[i];
        const MapValue *chain = str_map_find(&parts, str_of(function->name));
        for (Routine *part = chain ? chain->pointer : NULL; part; part = part->next_part)
            if (!part->owner ||
                remoteness(routines, part, function) < remoteness(routines, part, part->owner))
                part->owner = function;
    }
    str_map_deinit(&parts);
    return whole;
}

static void link_parts(Routines *routines) {
    for (size_t i = 0; i < routines->all.count; i++) {
        Routine *part = &routines->all.items[i];
        part->next_part = NULL;
        if (part->owner) part->owner = part->first_alias == part ? part->owner->first_alias : NULL;
    }
    for (size_t i = routines->all.count; i-- > 0;) {
        Routine *part = &routines->all.items[i];
        if (part->owner && name_of_owner(part->owner->name).size) part->owner = NULL;
        if (!part->owner) continue;
        part->next_part = part->owner->next_part;
        part->owner->next_part = part;
    }
}

bool routines_init(Routines *routines, Module *module) {
    *routines = (Routines){.symbols = module_symbols(module, SYMBOLS_OF_CODE)};
    if (!array_reserve(&routines->all, routines->symbols->count)) return false;
    add_symbols(routines);
    ElfSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    bool is_stripped = module_symbol_tables(module, tables) > 1;
    if ((is_stripped && !add_unwound(routines, module_binary(module))) || !link_aliases(routines) ||
        !find_owners(routines))
        return false;
    link_parts(routines);
    return true;
}

void routines_deinit(Routines *routines) {
    array_deinit(&routines->all);
    arena_deinit(&routines->arena);
}

static int compare_with_extent(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const Routine *routine = item;
    return address < routine->address ? -1 : address - routine->address >= routine->size;
}

const Routine *routine_at(const Routines *routines, uint64_t address) {
    const SymbolMap *map = routines->symbols;
    const Symbol *symbol = symbol_map_find(map, address);
    if (symbol) return routines->all.items[symbol - map->symbols].first_alias;
    if (routines->all.count == map->count) return NULL;
    return bsearch(&address, routines->all.items + map->count, routines->all.count - map->count,
                   sizeof(Routine), compare_with_extent);
}

/* Lower is better. */
static size_t obscurity(const Routine *routine, const char *preferred) {
    Str name = str_of(routine->name);
    bool is_odd = routine->is_hidden || str_contains(name, ".localalias");
    size_t underscores = str_starts_with(name, "_Z") ? 0 : strspn(routine->name, "_");
    return (is_odd ? 1000 : 0) + 2 * underscores + !str_is(name, preferred);
}

const Routine *routine_best_alias(const Routine *routine, const char *preferred) {
    const Routine *best = routine->first_alias;
    for (const Routine *alias = best->next_alias; alias; alias = alias->next_alias)
        if (obscurity(alias, preferred) < obscurity(best, preferred)) best = alias;
    return best;
}
