#include "symbolize/by_name.h"

#include "base/hash.h"
#include "names/demangle.h"
#include "names/names.h"
#include "symbolize/internal.h"

#define MAX_BUILD_ID_SIZE 64

static Str without_version(const Symbol *symbol) {
    return name_without_version(str_of(symbol->name));
}

/* A hash table with a bucket for each symbol: first the buckets' heads, then each symbol's link to
 * the next in its bucket. Both count from 1, so that 0 ends a chain. */
static uint32_t *build_chains(const SymbolMap *map, Arena *arena) {
    uint32_t *heads = arena_new(arena, uint32_t, 2 * map->count);
    for (size_t i = map->count; heads && i-- > 0;) {
        uint32_t *head = &heads[hash_str(without_version(&map->symbols[i])) % map->count];
        heads[map->count + i] = *head;
        *head = (uint32_t)i + 1;
    }
    return heads;
}

const Symbol *module_symbol_named(Module *module, SymbolKind kind, Str name,
                                  const Symbol *previous) {
    const SymbolMap *map = module_symbols(module, kind);
    if (map->count == 0) return NULL;
    if (once_begin(&module->symbols[kind].chains_once)) {
        module->symbols[kind].chains =
            build_chains(map, &(Arena){.pool = &module->symbolizer->tables});
        if (!module->symbols[kind].chains)
            warnings_add_no_memory(&module->symbolizer->warnings, module->path);
        once_end(&module->symbols[kind].chains_once);
    }
    const uint32_t *heads = module->symbols[kind].chains;
    if (!heads) return NULL;
    const uint32_t *links = heads + map->count;
    uint32_t next = previous ? links[previous - map->symbols] : heads[hash_str(name) % map->count];
    while (next && !str_equal(without_version(&map->symbols[next - 1]), name))
        next = links[next - 1];
    return next ? &map->symbols[next - 1] : NULL;
}

static const Symbol *find_demangled(const SymbolMap *map, Str name) {
    Buffer readable = {0};
    const Symbol *found = NULL;
    for (size_t i = 0; !found && i < map->count; i++) {
        readable.size = 0;
        if (demangle(&readable, without_version(&map->symbols[i]), DEMANGLE_FULL) &&
            str_equal(buffer_view(&readable), name))
            found = &map->symbols[i];
    }
    buffer_deinit(&readable);
    return found;
}

const Symbol *module_symbol_called(Module *module, Str name) {
    const Symbol *found = module_symbol_named(module, SYMBOLS_OF_CODE, name, NULL);
    if (!found) found = module_symbol_named(module, SYMBOLS_OF_DATA, name, NULL);
    if (found || !(str_contains(name, "::") || str_contains(name, "("))) return found;
    found = find_demangled(module_symbols(module, SYMBOLS_OF_CODE), name);
    return found ? found : find_demangled(module_symbols(module, SYMBOLS_OF_DATA), name);
}

/* Empty if the text is not a build ID. */
static Str decode_build_id(Str text, char bytes[MAX_BUILD_ID_SIZE]) {
    if (text.size % 2 || text.size / 2 > MAX_BUILD_ID_SIZE) return (Str){0};
    for (size_t i = 0; i < text.size / 2; i++) {
        int high = hex_digit_value(text.data[2 * i]);
        int low = hex_digit_value(text.data[2 * i + 1]);
        if (high < 0 || low < 0) return (Str){0};
        bytes[i] = (char)(high << 4 | low);
    }
    return (Str){bytes, text.size / 2};
}

bool is_build_id(Str text) {
    char bytes[MAX_BUILD_ID_SIZE];
    return decode_build_id(text, bytes).size != 0;
}

Module *symbolizer_module_of_build(strata_symbolizer *symbolizer, Str text) {
    char bytes[MAX_BUILD_ID_SIZE];
    ObjectFile *file = object_find_by_build_id(decode_build_id(text, bytes), &symbolizer->search);
    if (!file) return NULL;
    Error error = {0};
    Module *module = symbolizer_module(symbolizer, file->path, &error);
    if (!module) warnings_add_error(&symbolizer->warnings, error.status, error.message);
    object_file_destroy(file);
    return module;
}
