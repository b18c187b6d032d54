#include "base/system/pages.h"

#include <sys/mman.h>
#include <unistd.h>

static char *map_zeroes(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_create(size_t size) {
    if (size < HUGE_PAGE_SIZE) return map_zeroes(MAX(size, 1));
    if (size > SIZE_MAX / 2) return NULL;

    /* The kernel uses a huge page only for an aligned stretch, so map extra and trim. */
    size = align_up(size, (size_t)getpagesize());
    char *loose = map_zeroes(size + HUGE_PAGE_SIZE);
    if (!loose) return NULL;
    size_t lead = align_up((uintptr_t)loose, HUGE_PAGE_SIZE) - (uintptr_t)loose;
    if (lead) munmap(loose, lead);
    munmap(loose + lead + size, HUGE_PAGE_SIZE - lead);
    madvise(loose + lead, size, MADV_HUGEPAGE);
    return loose + lead;
}

void pages_destroy(void *pages, size_t size) {
    if (pages) munmap(pages, MAX(size, 1));
}

void pages_keep_small(void *pages, size_t size) {
    madvise(pages, size, MADV_NOHUGEPAGE);
}

void pages_populate(void *start, size_t size) {
    size_t lead = (uintptr_t)start & ((size_t)getpagesize() - 1);
    madvise((char *)start - lead, lead + size, MADV_POPULATE_WRITE);
}

void pages_release(const void *start, size_t size) {
    size_t page = (size_t)getpagesize();
    size_t lead = -(uintptr_t)start & (page - 1);
    if (size >= lead + page) madvise((char *)start + lead, (size - lead) & -page, MADV_DONTNEED);
}
