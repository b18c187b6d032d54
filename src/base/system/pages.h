/* Zeroed memory straight from the kernel, for large tables. Untouched pages cost nothing. */
#pragma once

#include "base/common.h"

#define HUGE_PAGE_SIZE (2 * MIB)

/* Rounds a size up to whole huge pages where that pays: faulting in one costs about as much as 50
 * small pages. */
static inline size_t pages_round_up(size_t size) {
    return size >= 256 * KIB ? align_up(size, HUGE_PAGE_SIZE) : size;
}

/* Asks for huge pages when `size` holds one: 512 small faults cost far more than one large one.
 * Returns NULL when memory runs out. */
void *pages_create(size_t size);
void pages_destroy(void *pages, size_t size);

/* Takes back the request for huge pages, for memory of which only scattered parts will be used. */
void pages_keep_small(void *pages, size_t size);

/* Faults in a range that is about to be written, in one call. */
void pages_populate(void *start, size_t size);
/* Lets go of the whole pages in a range of a mapped file. Reading them again brings them back. */
void pages_release(const void *start, size_t size);
