#include "base/sized.h"

#include <string.h>

static size_t size_of(const void *sized) {
    return *(const size_t *)sized;
}

void copy_sized_struct(void *ours, size_t our_size, const void *theirs) {
    memset(ours, 0, our_size);
    if (theirs) memcpy(ours, theirs, MIN(our_size, size_of(theirs)));
    *(size_t *)ours = our_size;
}

void fill_sized_struct(void *theirs, const void *ours, size_t our_size) {
    size_t size = MIN(size_of(theirs), our_size), first = sizeof(size_t);
    if (size > first) memcpy((char *)theirs + first, (const char *)ours + first, size - first);
}
