#include "inputs/binary/functions/functions.h"

#include "inputs/binary/functions/padding.h"
#include "inputs/binary/functions/sweep.h"
#include "names/address_names.h"
#include "object/functions.h"
#include "symbolize/identity.h"

#include <inttypes.h>

/* `f` for f.cold and f.cold.2; empty for any other name. */
static Str name_of_owner(const char *name) {
    const char *suffix = strstr(name, ".cold");
    bool is_cold = suffix && !suffix[5 + strspn(suffix + 5, ".0123456789")];
    return is_cold ? str_between(name, suffix) : (Str){0};
}

static void add_symbols(FunctionTable *functions) {
    const SymbolMap *map = functions->symbols;
    for (size_t i = 0; i < map->count; i++) {
        const Symbol *symbol = &map->symbols[i];
        BinaryFunction function = {symbol->name, symbol->address, .size = symbol->size};
        /* Linux puts a symbol on the padding before each function. */
        function.is_hidden = !*symbol->name || strncmp(symbol->name, "__pfx_", 6) == 0;
        if (symbol->size == 0 && name_of_owner(symbol->name).size) {
            /* gcc leaves an empty cold part for a path that can't be taken. What lies at its
             * address is another function's. */
            function.is_hidden = true;
        } else if (symbol->size == 0) {
            const Symbol *holder = symbol_map_find(map, symbol->address);
            uint64_t end = UINT64_MAX;
            range_map_limit(&map->by_address, symbol->address, &end);
            function.size = end - symbol->address;
            function.is_hidden |= !holder || holder->address != symbol->address;
        }
        functions->all.items[functions->all.count++] = function;
    }
}

/* The function of the symbol that holds an address, or NULL. */
static const BinaryFunction *symbol_at(const FunctionTable *functions, uint64_t address) {
    const Symbol *symbol = symbol_map_find(functions->symbols, address);
    if (!symbol) return NULL;
    const BinaryFunction *function = &functions->all.items[symbol - functions->symbols->symbols];
    return address - function->address < function->size ? function : NULL;
}

/* On Windows, a function with a switch has the table after its last case. */
static bool skip_to_end_of_table(CodeSweep *sweep) {
    uint64_t end = sweep->address + sweep->code.size, start = end;
    if (!sweep->image->file->image_base) return false;
    image_mode(sweep->image, sweep->address, &start);
    if (start == end || image_mode(sweep->image, start, &end) != MODE_DATA) return false;
    sweep->address = end;
    return true;
}

/* Ends a symbol that has no size where the code that can be reached from it ends. Otherwise it
 * would run to the next symbol, which in a stripped file may be many functions away. */
static bool trim_label(BinaryFunction *label, const Image *image) {
    Map literals = {0};
    uint64_t reach = label->address, end = label->address + label->size;
    CodeSweep sweep =
        sweep_over(image, label->address, binary_function_code(image, label), &literals);
    for (bool goes_on = true; sweep.code.size && (goes_on || sweep.address <= reach);) {
        Skimmed found = sweep_next(&sweep);
        if (found.kind == SKIM_BRANCH && found.target < end) reach = MAX(reach, found.target);
        goes_on = skimmed_falls_through(found);
        if (found.kind == SKIM_JUMP && !found.has_target && !found.is_tail_call &&
            skip_to_end_of_table(&sweep))
            break;
        if (literals.count == 0 || skimmed_is_padding(found)) continue;
        CodeSweep ahead = sweep;
        sweep_skip_padding(&ahead);
        if (sweep_skip_data(&ahead)) sweep = ahead, goes_on = false;
    }
    if (sweep.address > label->address) label->size = sweep.address - label->address;
    map_deinit(&literals);
    return !sweep.failed;
}

static bool trim_labels(FunctionTable *functions, const Image *image) {
    for (size_t i = 0; skim_knows(image) && i < functions->symbols->count; i++)
        if (!functions->symbols->symbols[i].size && !functions->all.items[i].is_hidden &&
            !trim_label(&functions->all.items[i], image))
            return false;
    return true;
}

static bool add_declared(FunctionTable *functions, const ObjectFile *file,
                         DeclaredFunction declared) {
    const ObjectSection *section = object_section_at(file, declared.address);
    if (!section || !section->is_code || section->role == SECTION_STUBS ||
        symbol_at(functions, declared.address))
        return true;
    uint64_t size = MIN(declared.size, section->address + section->size - declared.address);
    const char *name = declared.name;
    if (!name)
        name =
            arena_printf(&functions->arena, UNNAMED_FUNCTION_PREFIX "%" PRIx64, declared.address);
    return name &&
           array_push(&functions->all, (BinaryFunction){name, declared.address, .size = size});
}

/* Sets the `owner` of each part that the unwind tables tie to a function. */
static void find_declared_owners(FunctionTable *functions, const DeclaredFunctions *declared) {
    for (size_t i = 0; i < declared->count; i++) {
        if (!declared->items[i].owner) continue;
        BinaryFunction *part =
            (BinaryFunction *)function_table_at(functions, declared->items[i].address);
        BinaryFunction *owner =
            (BinaryFunction *)function_table_at(functions, declared->items[i].owner);
        if (part && owner && part != owner && part->address == declared->items[i].address)
            part->owner = owner;
    }
}

/* Adds the functions that a stripped file's own tables declare. Of two that overlap, the first is
 * kept. */
static bool add_all_declared(FunctionTable *functions, const ObjectFile *file,
                             const DeclaredFunctions *declared) {
    RangeMapBuilder order = {0};
    for (uint32_t i = 0; i < declared->count; i++) {
        uint64_t address = declared->items[i].address;
        range_builder_add(&order, (Range){address, address + declared->items[i].size, .value = i});
    }
    bool whole = !order.failed && array_reserve(&order.spare, order.ranges.count);
    if (whole) ranges_sort(order.ranges.items, order.spare.items, order.ranges.count);
    for (uint64_t i = 0, end = 0; whole && i < order.ranges.count; i++) {
        Range range = order.ranges.items[i];
        size_t count = functions->all.count;
        if (range.start >= end) whole = add_declared(functions, file, declared->items[range.value]);
        if (functions->all.count > count) end = range.start + array_last(&functions->all)->size;
    }
    range_builder_deinit(&order);
    return whole;
}

static bool link_aliases(FunctionTable *functions) {
    Map firsts = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < functions->symbols->count; i++) {
        if (!functions->symbols->symbols[i].has_aliases) continue;
        MapValue *first = map_insert(&firsts, functions->all.items[i].address, NULL);
        whole = first != NULL;
        if (first && symbol_map_find(functions->symbols, functions->all.items[i].address) ==
                         &functions->symbols->symbols[i])
            first->pointer = &functions->all.items[i];
    }
    for (size_t i = functions->all.count; i-- > 0;) {
        BinaryFunction *function = &functions->all.items[i];
        const MapValue *found = map_find(&firsts, function->address);
        BinaryFunction *first = function->first_alias =
            found && found->pointer ? found->pointer : function;
        if (first == function) continue;
        function->next_alias = first->next_alias;
        first->next_alias = function;
    }
    map_deinit(&firsts);
    return whole;
}

/* Ranks a function of the right name as the owner of a cold part; lower is better. Best is the
 * nearest static one that is listed under the same source file, and then the global one. */
static size_t remoteness(const FunctionTable *functions, const BinaryFunction *part,
                         const BinaryFunction *function) {
    size_t a = (size_t)(part - functions->all.items), b = (size_t)(function - functions->all.items);
    const Symbol *symbols = functions->symbols->symbols;
    if (symbols[a].file == symbols[b].file) return MAX(a, b) - MIN(a, b);
    return symbols[b].file ? SIZE_MAX : SIZE_MAX - 1;
}

/* Sets each cold part's `owner`. While this runs, `next_part` is borrowed to chain the parts that
 * have one name. */
static bool find_owners(FunctionTable *functions) {
    StrMap parts = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < functions->symbols->count; i++) {
        BinaryFunction *part = &functions->all.items[i];
        Str name = name_of_owner(part->name);
        if (!name.size || part->is_hidden) continue;
        MapValue *chain = str_map_insert(&parts, name, NULL);
        if (!(whole = chain != NULL)) break;
        part->next_part = chain->pointer;
        chain->pointer = part;
    }
    for (size_t i = 0; parts.count && i < functions->symbols->count; i++) {
        BinaryFunction *function = &functions->all.items[i];
        const MapValue *chain = str_map_find(&parts, str_of(function->name));
        for (BinaryFunction *part = chain ? chain->pointer : NULL; part; part = part->next_part)
            if (!part->owner ||
                remoteness(functions, part, function) < remoteness(functions, part, part->owner))
                part->owner = function;
    }
    str_map_deinit(&parts);
    return whole;
}

static void link_parts(FunctionTable *functions) {
    for (size_t i = 0; i < functions->all.count; i++) {
        BinaryFunction *part = &functions->all.items[i];
        part->next_part = NULL;
        if (part->owner) part->owner = part->first_alias == part ? part->owner->first_alias : NULL;
    }
    for (size_t i = functions->all.count; i-- > 0;) {
        BinaryFunction *part = &functions->all.items[i];
        if (part->owner && (part->owner->owner || name_of_owner(part->owner->name).size))
            part->owner = NULL;
        if (!part->owner) continue;
        part->next_part = part->owner->next_part;
        part->owner->next_part = part;
    }
}

static void trim_padding(FunctionTable *functions, const Image *image) {
    for (size_t i = 0; skim_knows(image) && i < functions->all.count; i++)
        functions->all.items[i].size = size_without_padding(image, &functions->all.items[i]);
}

/* Windows' linkers put thunks among the code, some under their import's name and some with none.
 * They are no functions of the file's, nor the end of the one before them. */
static void set_thunks_apart(FunctionTable *functions, const Image *image) {
    for (size_t i = 0; image->file->image_base && i < image->stubs.count; i++) {
        uint64_t address = image->stubs.items[i].address;
        BinaryFunction *holder = (BinaryFunction *)symbol_at(functions, address);
        if (holder && holder->address == address) holder->is_hidden = true;
        else if (holder) holder->size = address - holder->address;
    }
}

bool function_table_init(FunctionTable *functions, Module *module, const Image *image) {
    *functions = (FunctionTable){.symbols = module_symbols(module, SYMBOLS_OF_CODE)};
    if (!array_reserve(&functions->all, functions->symbols->count)) return false;
    add_symbols(functions);
    set_thunks_apart(functions, image);
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    functions->is_stripped = module_symbol_tables(module, tables) > 1;
    /* Where there are no sizes, nothing tells a full table of symbols from a part of one. */
    bool lacks_sizes = image->file->lacks_symbol_sizes;
    if (functions->is_stripped && !trim_labels(functions, image)) return false;
    DeclaredFunctions declared = {0};
    bool whole = !(functions->is_stripped || lacks_sizes) ||
                 (object_find_functions(image->file, &declared) &&
                  add_all_declared(functions, image->file, &declared));
    if (whole && lacks_sizes) trim_padding(functions, image);
    whole = whole && link_aliases(functions) && find_owners(functions);
    if (whole) {
        find_declared_owners(functions, &declared);
        link_parts(functions);
    }
    array_deinit(&declared);
    return whole;
}

void function_table_deinit(FunctionTable *functions) {
    array_deinit(&functions->all);
    arena_deinit(&functions->arena);
}

static int compare_with_extent(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const BinaryFunction *function = item;
    return address < function->address ? -1 : address - function->address >= function->size;
}

const BinaryFunction *binary_function_search(const BinaryFunction *functions, size_t count,
                                             uint64_t address) {
    return count ? bsearch(&address, functions, count, sizeof *functions, compare_with_extent)
                 : NULL;
}

const BinaryFunction *function_table_at(const FunctionTable *functions, uint64_t address) {
    const SymbolMap *map = functions->symbols;
    const BinaryFunction *named = symbol_at(functions, address);
    if (named) return named->first_alias;
    if (functions->all.count == map->count) return NULL;
    return binary_function_search(functions->all.items + map->count,
                                  functions->all.count - map->count, address);
}

FunctionWalk function_walk_from(const FunctionTable *table, uint64_t address) {
    const RangeMap *ranges = &table->symbols->by_address;
    size_t low = table->symbols->count;
    for (size_t high = table->all.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->all.items[middle].address < address) low = middle + 1;
        else high = middle;
    }
    return (FunctionWalk){table, count_at_or_below(ranges->starts, ranges->count, address), low};
}

bool function_walk_next(FunctionWalk *walk, uint64_t address, uint64_t *until) {
    const RangeMap *ranges = &walk->table->symbols->by_address;
    while (walk->next_range < ranges->count && ranges->starts[walk->next_range] <= address)
        walk->next_range++;
    *until = walk->next_range < ranges->count ? ranges->starts[walk->next_range] : UINT64_MAX;
    uint32_t index = walk->next_range ? ranges->values[walk->next_range - 1] : RANGE_NONE;
    const BinaryFunction *all = walk->table->all.items;
    if (index != RANGE_NONE && address - all[index].address < all[index].size) {
        uint64_t left = all[index].size - (address - all[index].address);
        *until = address + MIN(left, *until - address);
        return true;
    }
    for (; walk->next_declared < walk->table->all.count; walk->next_declared++) {
        const BinaryFunction *function = &all[walk->next_declared];
        if (function->address + function->size <= address) continue;
        bool is_inside = function->address <= address;
        *until = is_inside ? function->address + function->size : MIN(*until, function->address);
        return is_inside;
    }
    return false;
}

/* Lower is better. */
static size_t obscurity(const BinaryFunction *function, const char *preferred) {
    Str name = str_of(function->name);
    bool is_odd = function->is_hidden || str_contains(name, ".localalias");
    size_t underscores = str_starts_with(name, "_Z") ? 0 : strspn(function->name, "_");
    bool is_another_function = preferred && !symbol_is_described_as(function->name, preferred);
    return (is_odd ? 1000U : 0) + (is_another_function ? 100U : 0) + 2 * underscores +
           !str_is(name, preferred);
}

const BinaryFunction *binary_function_best_alias(const BinaryFunction *function,
                                                 const char *preferred) {
    const BinaryFunction *best = function->first_alias;
    for (const BinaryFunction *alias = best->next_alias; alias; alias = alias->next_alias)
        if (obscurity(alias, preferred) < obscurity(best, preferred)) best = alias;
    return best;
}
