#include "codec/packed.h"

#include "codec/limit.h"
#include "codec/xz.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define STEP (256 * KIB)

static bool make_room(Str packed, Buffer *out, Error *error) {
    return check_inflated_size(packed.size, out->size, error) &&
           (buffer_reserve(out, STEP) || FAIL_NO_MEMORY(error));
}

static bool zstd_decode(Str packed, Buffer *out, Error *error) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context) return FAIL_NO_MEMORY(error);
    ZSTD_inBuffer input = {packed.data, packed.size, 0};
    bool is_whole = false;
    while (!is_whole && make_room(packed, out, error)) {
        ZSTD_outBuffer output = {out->data + out->size, STEP, 0};
        size_t wanted = ZSTD_decompressStream(context, &output, &input);
        out->size += output.pos;
        is_whole = wanted == 0 && input.pos == input.size;
        if (is_whole || (!ZSTD_isError(wanted) && (output.pos || input.pos < input.size))) continue;
        if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation) error_set_no_memory(error);
        else error_set(error, STRATA_BAD_INPUT, "damaged zstd data");
        break;
    }
    ZSTD_freeDCtx(context);
    return is_whole;
}

static bool gzip_decode(Str packed, Buffer *out, Error *error) {
    struct inflate_state *state = malloc(sizeof *state);
    if (!state) return FAIL_NO_MEMORY(error);
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)packed.data;
    state->avail_in = (uint32_t)MIN(packed.size, UINT32_MAX);
    bool is_whole = false;
    while (!is_whole && make_room(packed, out, error)) {
        state->next_out = (uint8_t *)out->data + out->size;
        state->avail_out = STEP;
        int status = isal_inflate(state);
        out->size += STEP - state->avail_out;
        is_whole = status == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH;
        if (is_whole || (status == ISAL_DECOMP_OK && state->avail_out == 0)) continue;
        error_set(error, STRATA_BAD_INPUT, "damaged gzip data");
        break;
    }
    free(state);
    return is_whole;
}

typedef bool Unpacker(Str packed, Buffer *out, Error *error);

static Unpacker *unpacker_of(Str content) {
    if (str_starts_with(content, "\3757zXZ")) return xz_decode;
    if (str_starts_with(content, "\x28\xb5\x2f\xfd")) return zstd_decode;
    return str_starts_with(content, "\x1f\x8b\x08") ? gzip_decode : NULL;
}

bool is_packed_file(Str content) {
    return unpacker_of(content) != NULL;
}

bool unpack_file(Str packed, Buffer *out, Error *error) {
    return unpacker_of(packed)(packed, out, error);
}
