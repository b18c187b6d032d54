/* Memory that is freed all at once. A zeroed Arena is ready to use, by one thread at a time.
 *
 * An allocation that fails returns NULL (or an empty slice) and sets `failed`, which stays set: a
 * builder may carry on and check once at the end. */
#pragma once

#include "base/str.h"

#include <pthread.h>

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaPool ArenaPool;

typedef struct {
    char *next;
    size_t room;
    ArenaBlock *blocks;
    size_t total;    /* allocated so far; the next block has this size, so that sizes double */
    ArenaPool *pool; /* where its blocks come from, or NULL */
    bool failed;
} Arena;

/* A shared source of blocks for many arenas, on any threads. It cuts them from huge pages, which
 * are cheaper to fault in, and so wastes at most one page for all the arenas together. An arena
 * that uses a pool needs no deinit. */
struct ArenaPool {
    pthread_mutex_t lock;
    Arena arena;
};

void arena_pool_init(ArenaPool *pool);
void arena_pool_deinit(ArenaPool *pool);

void arena_deinit(Arena *arena);

/* Room for `count` items, not zeroed. Never NULL for a count of 0. `alignment` is at most 16. */
void *arena_allocate(Arena *arena, size_t count, size_t size, size_t alignment);
void *arena_allocate_zeroed(Arena *arena, size_t count, size_t size, size_t alignment);
void *arena_duplicate(Arena *arena, const void *items, size_t count, size_t size, size_t alignment);

/* `count` zeroed items of a type. */
#define arena_new(arena, Type, count) \
    ((Type *)arena_allocate_zeroed(arena, count, sizeof(Type), _Alignof(Type)))
#define arena_copy(arena, items, count)                                           \
    ((__typeof__(&*(items)))arena_duplicate(arena, items, count, sizeof *(items), \
                                            __alignof__(*(items))))

/* These copies end in a NUL, which a slice's size does not count. */
char *arena_text(Arena *arena, Str text);
Str arena_str(Arena *arena, Str text);
/* Copies a list of strings that ends in NULL. NULL gives an empty list. */
const char **arena_text_list(Arena *arena, const char *const *list);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
