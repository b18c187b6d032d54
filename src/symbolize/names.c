#include "symbolize/names.h"

#include "base/hash.h"
#include "names/demangle.h"
#include "names/names.h"

void name_cache_init(NameCache *cache) {
    for (size_t i = 0; i < NAME_CACHE_SHARDS; i++)
        cache->shards[i] = (struct NameShard){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void name_cache_deinit(NameCache *cache) {
    for (size_t i = 0; i < NAME_CACHE_SHARDS; i++) {
        pthread_mutex_destroy(&cache->shards[i].lock);
        map_deinit(&cache->shards[i].readable);
        arena_deinit(&cache->shards[i].arena);
    }
}

const char *name_cache_demangle(NameCache *cache, const char *name) {
    if (name[0] != '_' && (name[0] != '?' || !name_is_microsofts(str_of(name)))) return name;
    uint64_t key = (uintptr_t)name;
    /* The map takes the hash's low bits, so the shard takes others. */
    struct NameShard *shard = &cache->shards[(hash_combine(0, key) >> 48) % NAME_CACHE_SHARDS];
    pthread_mutex_lock(&shard->lock);
    const MapValue *known = map_find(&shard->readable, key);
    const char *readable = known ? known->text : NULL;
    pthread_mutex_unlock(&shard->lock);
    if (readable) return readable;

    /* The slow part is done with the shard free for others. */
    Buffer text = {0};
    bool was_mangled =
        demangle(&text, str_of(name), cache->spells_as_llvm ? DEMANGLE_AS_LLVM : DEMANGLE_FULL);
    pthread_mutex_lock(&shard->lock);
    MapValue *slot = text.failed ? NULL : map_insert(&shard->readable, key, NULL);
    if (slot && !slot->text)
        slot->text = was_mangled ? arena_text(&shard->arena, buffer_view(&text)) : name;
    readable = slot ? slot->text : NULL;
    pthread_mutex_unlock(&shard->lock);
    buffer_deinit(&text);
    return readable;
}
