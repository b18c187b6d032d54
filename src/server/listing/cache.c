#include "server/listing/cache.h"

void listing_cache_deinit(ListingCache *cache) {
    for (size_t i = 0; i < LISTING_CACHE_SIZE; i++) served_listing_release(cache->entries[i]);
    pthread_mutex_destroy(&cache->lock);
}

/* Puts a listing first, moving the others down as far as the slot `vacant`. */
static void put_first(ListingCache *cache, ServedListing *served, size_t vacant) {
    for (size_t i = vacant; i > 0; i--) cache->entries[i] = cache->entries[i - 1];
    cache->entries[0] = served;
    served->holders++;
}

static void drop_excess(ListingCache *cache) {
    size_t rows = 0;
    for (size_t i = 0; i < LISTING_CACHE_SIZE && cache->entries[i]; i++) {
        rows += cache->entries[i]->rows.count;
        if (i < LISTING_CACHE_LEAST || rows <= LISTING_CACHE_MAX_ROWS) continue;
        served_listing_release(cache->entries[i]);
        cache->entries[i] = NULL;
    }
}

void listing_cache_add(ListingCache *cache, ServedListing *served) {
    pthread_mutex_lock(&cache->lock);
    if (!served->id) served->id = ++cache->last_id;
    served_listing_release(cache->entries[LISTING_CACHE_SIZE - 1]);
    put_first(cache, served, LISTING_CACHE_SIZE - 1);
    drop_excess(cache);
    pthread_mutex_unlock(&cache->lock);
}

ServedListing *listing_cache_find(ListingCache *cache, uint64_t id) {
    ServedListing *found = NULL;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < LISTING_CACHE_SIZE && cache->entries[i] && !found; i++) {
        if (cache->entries[i]->id != id) continue;
        found = cache->entries[i];
        put_first(cache, found, i);
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}
