#include "base/hash.h"

#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

void digest_add(Digest *digest, const void *data, size_t size) {
    XXH128_hash_t field = XXH3_128bits(data, size);
    uint64_t chain[] = {digest->low, digest->high, field.low64, field.high64};
    XXH128_hash_t next = XXH3_128bits(chain, sizeof chain);
    *digest = (Digest){next.low64, next.high64};
}
