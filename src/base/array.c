#include "base/array.h"

#define LEAST_CAPACITY 16

void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size) {
    size_t needed;
    if (__builtin_add_overflow(count, extra, &needed)) return items;
    size_t wanted = MAX(needed, MAX(*capacity * 2, LEAST_CAPACITY));
    void *grown = reallocarray(items, wanted, item_size);
    if (!grown) return items;
    *capacity = wanted;
    return grown;
}
