#include "server/shelf.h"

void shelf_deinit(Shelf *shelf) {
    for (size_t i = 0; i < SHELF_SIZE; i++) sheet_release(shelf->sheets[i]);
    pthread_mutex_destroy(&shelf->lock);
}

/* Puts a sheet first, and closes up over the one at `vacant`. */
static void put_first(Shelf *shelf, Sheet *sheet, size_t vacant) {
    for (size_t i = vacant; i > 0; i--) shelf->sheets[i] = shelf->sheets[i - 1];
    shelf->sheets[0] = sheet;
    sheet->holders++;
}

static void drop_excess(Shelf *shelf) {
    size_t rows = 0;
    for (size_t i = 0; i < SHELF_SIZE && shelf->sheets[i]; i++) {
        rows += shelf->sheets[i]->rows.count;
        if (i < 4 || rows <= SHELF_MAX_ROWS) continue;
        sheet_release(shelf->sheets[i]);
        shelf->sheets[i] = NULL;
    }
}

void shelf_add(Shelf *shelf, Sheet *sheet) {
    pthread_mutex_lock(&shelf->lock);
    sheet->id = ++shelf->last_id;
    sheet_release(shelf->sheets[SHELF_SIZE - 1]);
    put_first(shelf, sheet, SHELF_SIZE - 1);
    drop_excess(shelf);
    pthread_mutex_unlock(&shelf->lock);
}

Sheet *shelf_find(Shelf *shelf, uint64_t id) {
    Sheet *found = NULL;
    pthread_mutex_lock(&shelf->lock);
    for (size_t i = 0; i < SHELF_SIZE && shelf->sheets[i] && !found; i++) {
        if (shelf->sheets[i]->id != id) continue;
        found = shelf->sheets[i];
        put_first(shelf, found, i);
    }
    pthread_mutex_unlock(&shelf->lock);
    return found;
}
