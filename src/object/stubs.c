#include "object/stubs.h"

#include "object/format.h"

static int compare_stubs(const void *first, const void *second) {
    const ImportStub *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

bool object_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    bool whole = file->format->find_stubs(file, stubs);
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
