/* Keeps the listings that were used last, while pages fetch their rows. Safe on any thread. */
#pragma once

#include "server/listing/served_listing.h"

#define LISTING_CACHE_SIZE 32
/* Past this many rows in all, older listings go, but never the four that one comparison needs. */
#define LISTING_CACHE_MAX_ROWS 2000000
#define LISTING_CACHE_LEAST 4

typedef struct {
    pthread_mutex_t lock;
    ServedListing *entries[LISTING_CACHE_SIZE]; /* the most recently used first */
    uint64_t last_id;
} ListingCache;

#define LISTING_CACHE_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}
void listing_cache_deinit(ListingCache *cache);

/* Holds the listing, and gives it an id unless another cache has. */
void listing_cache_add(ListingCache *cache, ServedListing *served);
/* NULL if it is no longer kept. Release the result. */
ServedListing *listing_cache_find(ListingCache *cache, uint64_t id);
