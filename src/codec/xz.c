#include "codec/xz.h"

#include "codec/limit.h"

#include <inttypes.h>
#include <lzma.h>

#define XZ_MEMORY_LIMIT (256 * MIB)

bool xz_decode(Str packed, Buffer *out, Error *error) {
    uint64_t limit = inflated_limit(packed.size);
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
    stream.next_in = (const uint8_t *)packed.data;
    stream.avail_in = packed.size;
    while (status == LZMA_OK && stream.total_out <= limit && buffer_reserve(out, 64 * KIB)) {
        stream.next_out = (uint8_t *)out->data + out->size;
        stream.avail_out = 64 * KIB;
        status = lzma_code(&stream, LZMA_FINISH);
        out->size += 64 * KIB - stream.avail_out;
    }
    bool too_large = stream.total_out > limit;
    lzma_end(&stream);
    if (too_large)
        return FAIL(error, STRATA_OVER_LIMIT, "its %zu bytes inflate past the limit of %" PRIu64,
                    packed.size, limit);
    if (status == LZMA_MEMLIMIT_ERROR)
        return FAIL(error, STRATA_OVER_LIMIT, "its dictionary is past the limit of %zu MiB",
                    XZ_MEMORY_LIMIT / MIB);
    if (out->failed || status == LZMA_MEM_ERROR) return FAIL_NO_MEMORY(error);
    return status == LZMA_STREAM_END || FAIL(error, STRATA_BAD_INPUT, "damaged xz data");
}
