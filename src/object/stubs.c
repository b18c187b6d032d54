#include "object/stubs.h"

#include "base/map.h"
#include "object/format.h"

static int compare_stubs(const void *first, const void *second) {
    const ImportStub *a = first, *b = second;
    return COMPARE(a->address, b->address);
}

/* Lower is better: `memcpy` before `__new_memcpy`, and before `memcpy@GLIBC_2.14`. */
static size_t obscurity(const char *name) {
    return 2 * strspn(name, "_") + (strchr(name, '@') != NULL);
}

static void offer_names(const ObjectSymbolTable *table, Map *names) {
    SymbolIterator symbols = {.table = table};
    for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
        if (symbol->type != SYMBOL_INDIRECT_FUNCTION || !*symbol->name) continue;
        MapValue *best = map_find(names, symbol->address);
        if (best && (!best->text || obscurity(symbol->name) < obscurity(best->text)))
            best->text = symbol->name;
    }
}

/* Names the stubs that lead to the file's own indirect functions. Such a function's symbol has the
 * address of its resolver, so it is found by that. */
static bool name_indirect_functions(const ObjectFile *file, ImportStubs *stubs) {
    Map names = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < stubs->count; i++)
        whole = !stubs->items[i].resolver || map_insert(&names, stubs->items[i].resolver, NULL);
    if (whole && names.count) {
        offer_names(&file->dynamic_symbols, &names);
        offer_names(&file->symbols, &names);
        for (ImportStub *stub = stubs->items; stub < stubs->items + stubs->count; stub++)
            if (stub->resolver) stub->name = map_find(&names, stub->resolver)->text;
    }
    map_deinit(&names);
    return whole;
}

bool object_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    bool whole = file->format->find_stubs(file, stubs) && name_indirect_functions(file, stubs);
    array_sort(stubs, compare_stubs);
    return whole;
}

static int compare_with_stub(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    const ImportStub *stub = item;
    return address < stub->address ? -1 : address - stub->address >= stub->size;
}

const ImportStub *import_stub_at(const ImportStubs *stubs, uint64_t address) {
    if (stubs->count == 0) return NULL;
    return bsearch(&address, stubs->items, stubs->count, sizeof(ImportStub), compare_with_stub);
}
