#include "codec/decoder.h"

#include "base/system/file.h"
#include "base/system/pages.h"

#include <dlfcn.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

#define ZLIB_HEADER_SIZE 2
/* Fits in the second-level cache. */
#define SKIP_WINDOW_SIZE (128 * KIB)
#define RELEASE_INTERVAL (512 * KIB)

struct Decoder {
    Str rest;         /* of the compressed stream */
    const char *held; /* the start of the mapped input that has not been let go, or NULL */
    ZSTD_DCtx *zstd;
    /* The caller allocates this, so its layout is part of ISA-L's ABI. It holds the window and the
     * Huffman tables, and its only pointers are the two that we set for each call. So a copy of it
     * is a snapshot, as tests/codec checks. We write no member but those that callers are to set.
     */
    struct inflate_state deflate;
};

Decoder *decoder_create(Compression compression, Str packed, bool is_mapped) {
    Decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) return NULL;
    /* No stray bytes are to be saved with a position. The window is left untouched. */
    memset(decoder, 0, offsetof(Decoder, deflate.tmp_out_buffer));
    decoder->rest = packed;
    decoder->held = is_mapped ? packed.data : NULL;
    if (compression == COMPRESSION_ZLIB) {
        /* Read as raw deflate: the checksum is at the end, which few readers reach. */
        decoder->rest = str_skip(packed, ZLIB_HEADER_SIZE);
        isal_inflate_init(&decoder->deflate);
    } else if (!(decoder->zstd = ZSTD_createDCtx())) {
        free(decoder);
        return NULL;
    }
    return decoder;
}

void decoder_destroy(Decoder *decoder) {
    if (decoder) ZSTD_freeDCtx(decoder->zstd);
    free(decoder);
}

Decoder *decoder_copy(const Decoder *decoder) {
    Decoder *copy = malloc(sizeof *copy);
    if (copy) *copy = *decoder;
    return copy;
}

/* A saved position is how much input is left, and the state up to the end of its window, which is
 * last in it. */
Str decoder_save(const Decoder *decoder) {
    const struct inflate_state *state = &decoder->deflate;
    size_t size = offsetof(struct inflate_state, tmp_out_buffer) + (size_t)state->tmp_out_valid;
    uint64_t left = decoder->rest.size;
    char *saved = malloc(sizeof left + size);
    if (!saved) return (Str){0};
    memcpy(saved, &left, sizeof left);
    memcpy(saved + sizeof left, state, size);
    return (Str){saved, sizeof left + size};
}

Decoder *decoder_resume(Str packed, bool is_mapped, Str saved) {
    uint64_t left;
    memcpy(&left, saved.data, sizeof left);
    Decoder *decoder = decoder_create(COMPRESSION_ZLIB, packed, false);
    if (!decoder) return NULL;
    decoder->rest = str_skip(packed, packed.size - left);
    decoder->held = is_mapped ? decoder->rest.data : NULL;
    Str state = str_take(str_skip(saved, sizeof left), sizeof decoder->deflate);
    memcpy(&decoder->deflate, state.data, state.size);
    return decoder;
}

/* ISA-L does not say which version it is, so its file stands for it. */
bool decoder_identify(Digest *key) {
    Dl_info library;
    FileIdentity identity;
    if (!dladdr((void *)isal_inflate, &library) || !file_identify(library.dli_fname, &identity))
        return false;
    digest_add(key, &identity, sizeof identity);
    return true;
}

static bool read_deflate(Decoder *decoder, uint8_t *out, uint32_t size) {
    struct inflate_state *state = &decoder->deflate;
    state->next_in = (uint8_t *)decoder->rest.data;
    state->avail_in = (uint32_t)MIN(decoder->rest.size, GIB);
    state->next_out = out;
    state->avail_out = size;
    int status = isal_inflate(state);
    decoder->rest = str_skip(decoder->rest, (size_t)((char *)state->next_in - decoder->rest.data));
    return status >= 0 && state->avail_out == 0;
}

static bool read_zstd(Decoder *decoder, void *out, size_t size) {
    ZSTD_inBuffer input = {decoder->rest.data, decoder->rest.size, 0};
    ZSTD_outBuffer output = {out, size, 0};
    /* Each call stops at the end of a frame, and lld writes many. */
    for (bool moving = true; moving && output.pos < size;) {
        size_t before = input.pos + output.pos;
        moving = !ZSTD_isError(ZSTD_decompressStream(decoder->zstd, &output, &input)) &&
                 input.pos + output.pos > before;
    }
    decoder->rest = str_skip(decoder->rest, input.pos);
    return output.pos == size;
}

static void release_input(Decoder *decoder) {
    if (!decoder->held || (size_t)(decoder->rest.data - decoder->held) < RELEASE_INTERVAL) return;
    pages_release(decoder->held, (size_t)(decoder->rest.data - decoder->held));
    decoder->held = decoder->rest.data;
}

bool decoder_read(Decoder *decoder, uint8_t *out, size_t size) {
    for (size_t step; size; out += step, size -= step) {
        step = MIN(size, 64 * MIB);
        bool whole = decoder->zstd ? read_zstd(decoder, out, step)
                                   : read_deflate(decoder, out, (uint32_t)step);
        if (!whole) return false;
    }
    release_input(decoder);
    return true;
}

bool decoder_skip(Decoder *decoder, size_t size) {
    uint8_t *window = malloc(SKIP_WINDOW_SIZE);
    bool whole = window != NULL;
    for (size_t step; whole && size; size -= step) {
        step = MIN(size, SKIP_WINDOW_SIZE);
        whole = decoder_read(decoder, window, step);
    }
    free(window);
    return whole;
}
