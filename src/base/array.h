/* A growing array on the heap. A zeroed one is empty. The macros evaluate `array` more than once.
 *
 *     ARRAY(Row) rows = {0};
 *     if (!array_push(&rows, (Row){.line = 1})) return FAIL_NO_MEMORY(error);
 *     array_deinit(&rows);
 */
#pragma once

#include "base/common.h"

#include <stdlib.h>

#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

#define array_deinit(array) \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Makes room for `extra` more items. False, with the array unchanged, when memory runs out. */
#define array_reserve(array, extra)                                                         \
    array_succeeded(LIKELY((array)->capacity - (array)->count >= (extra)) ||                \
                    ((array)->items = (__typeof__((array)->items))array_grow(               \
                         (void *)(array)->items, &(array)->capacity, (array)->count, extra, \
                         sizeof *(array)->items),                                           \
                     (array)->capacity - (array)->count >= (extra)))

#define array_push(array, ...)                 \
    array_succeeded(array_reserve(array, 1) && \
                    ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count += 1, true))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                        \
    ((array)->count                                                                       \
         ? qsort((void *)(array)->items, (array)->count, sizeof *(array)->items, compare) \
         : (void)0)

/* Returns the new storage, or the old with `capacity` unchanged. */
void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

/* Makes the compiler complain when a failure to grow is ignored. */
MUST_USE static inline bool array_succeeded(bool succeeded) {
    return succeeded;
}
