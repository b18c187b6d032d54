#include "base/arena.h"

#include "base/system/pages.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_BLOCK_SIZE (4 * KIB)
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
/* AddressSanitizer takes time to poison a block, used or not, so blocks stay small under it. */
#define LARGEST_BLOCK_SIZE (128 * KIB)
#else
#define LARGEST_BLOCK_SIZE (32 * MIB)
#endif
/* A huge page is quicker sooner than this, but a command that fills several arenas a little would
 * take twice the memory. */
#define LEAST_HUGE_BLOCK_SIZE MIB
#define POOLED_BLOCK_SIZE (32 * KIB)
/* The first chunk has small pages. It is enough for one look-up, which then need not wait for the
 * kernel to clear a huge page. */
#define FIRST_POOL_SIZE (200 * KIB)

struct ArenaBlock {
    _Alignas(16) ArenaBlock *previous;
    size_t size;
};

void arena_deinit(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        ASAN_UNPOISON_MEMORY_REGION(block, block->size);
        if (block->size >= HUGE_PAGE_SIZE) pages_destroy(block, block->size);
        else free(block);
    }
    *arena = (Arena){0};
}

void arena_pool_init(ArenaPool *pool) {
    *pool = (ArenaPool){PTHREAD_MUTEX_INITIALIZER, .arena.total = FIRST_POOL_SIZE};
}

void arena_pool_deinit(ArenaPool *pool) {
    arena_deinit(&pool->arena);
    pthread_mutex_destroy(&pool->lock);
}

static void *take_from_pool(ArenaPool *pool, size_t size) {
    pthread_mutex_lock(&pool->lock);
    void *memory = arena_allocate(&pool->arena, size, 1, _Alignof(ArenaBlock));
    pool->arena.total = LARGEST_BLOCK_SIZE;
    pthread_mutex_unlock(&pool->lock);
    return memory;
}

static bool start_block(Arena *arena, void *start, size_t room) {
    if (!start) return false;
    arena->next = start;
    arena->room = room;
    ASAN_POISON_MEMORY_REGION(start, room);
    return true;
}

static bool add_block(Arena *arena, size_t needed) {
    if (arena->pool)
        return start_block(arena, take_from_pool(arena->pool, POOLED_BLOCK_SIZE),
                           POOLED_BLOCK_SIZE);
    size_t size = MIN(MAX(arena->total, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
    size = MAX(size, sizeof(ArenaBlock) + needed);
    if (size >= LEAST_HUGE_BLOCK_SIZE) size = pages_round_up(size);
    ArenaBlock *block = size >= HUGE_PAGE_SIZE ? pages_create(size) : malloc(size);
    if (!block) return false;
    *block = (ArenaBlock){arena->blocks, size};
    arena->blocks = block;
    arena->total += size;
    return start_block(arena, block + 1, size - sizeof *block);
}

static void *refuse(Arena *arena) {
    arena->failed = true;
    return NULL;
}

void *arena_allocate(Arena *arena, size_t count, size_t size, size_t alignment) {
    size_t bytes;
    if (UNLIKELY(__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2))
        return refuse(arena);
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (UNLIKELY(!arena->next || padding + bytes > arena->room)) {
        /* A large item gets its own block, so that the rest of the current one is not wasted. */
        if (arena->pool && bytes > POOLED_BLOCK_SIZE / 16) {
            void *own = take_from_pool(arena->pool, bytes);
            return own ? own : refuse(arena);
        }
        if (!add_block(arena, bytes)) return refuse(arena);
        padding = 0;
    }
    char *memory = arena->next + padding;
    arena->next = memory + bytes;
    arena->room -= padding + bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_allocate_zeroed(Arena *arena, size_t count, size_t size, size_t alignment) {
    void *memory = arena_allocate(arena, count, size, alignment);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *arena_duplicate(Arena *arena, const void *items, size_t count, size_t size,
                      size_t alignment) {
    void *memory = arena_allocate(arena, count, size, alignment);
    return memory && count ? memcpy(memory, items, count * size) : memory;
}

char *arena_text(Arena *arena, Str text) {
    char *copy = arena_allocate(arena, text.size + 1, 1, 1);
    if (!copy) return NULL;
    if (text.size) memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

Str arena_str(Arena *arena, Str text) {
    const char *copy = arena_text(arena, text);
    return (Str){copy, copy ? text.size : 0};
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = arena_allocate(arena, size < 0 ? SIZE_MAX : (size_t)size + 1, 1, 1);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    va_end(arguments);
    return text;
}

const char **arena_text_list(Arena *arena, const char *const *list) {
    size_t count = 0;
    while (list && list[count]) count++;
    const char **copy = arena_new(arena, const char *, count + 1);
    for (size_t i = 0; copy && i < count; i++) copy[i] = arena_text(arena, str_of(list[i]));
    return copy;
}
