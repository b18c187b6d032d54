/* Keeps the sheets that were used last, while pages fetch their rows. Safe on any thread. */
#pragma once

#include "server/sheet.h"

#define SHELF_SIZE 32
/* Past this many rows in all, only the four sheets that were used last are kept. */
#define SHELF_MAX_ROWS 2000000

typedef struct {
    pthread_mutex_t lock;
    Sheet *sheets[SHELF_SIZE]; /* the most recently used first */
    uint64_t last_id;
} Shelf;

#define SHELF_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}
void shelf_deinit(Shelf *shelf);

/* Gives the sheet its id, and holds it. */
void shelf_add(Shelf *shelf, Sheet *sheet);
/* NULL if it is no longer kept. Release the result. */
Sheet *shelf_find(Shelf *shelf, uint64_t id);
