#include "codec/decoder.h"

#include "base/pages.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

#define ZLIB_HEADER_SIZE 2
/* Fits in the second-level cache. */
#define SKIP_WINDOW_SIZE (120 * KIB)
#define RELEASE_INTERVAL (512 * KIB)

struct Decoder {
    Str stream, rest;
    const char *held; /* the start of the mapped input that has not been let go, or NULL */
    ZSTD_DCtx *zstd;
    /* ISA-L keeps its window inside this struct, so a copy of it is a snapshot. */
    struct inflate_state deflate;
};

Decoder *decoder_create(Compression compression, Str packed, bool is_mapped) {
    Decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) return NULL;
    decoder->stream = decoder->rest = packed;
    decoder->held = is_mapped ? packed.data : NULL;
    decoder->zstd = NULL;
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

bool decoder_can_copy(const Decoder *decoder) {
    return !decoder->zstd;
}

Decoder *decoder_copy(const Decoder *decoder) {
    Decoder *copy = malloc(sizeof *copy);
    if (copy) *copy = *decoder;
    return copy;
}

/* Stops when `out` is full, or the stream has been read up to `position`. */
static bool run_deflate(Decoder *decoder, size_t position, uint8_t *out, uint32_t size) {
    struct inflate_state *state = &decoder->deflate;
    state->next_in = (uint8_t *)decoder->rest.data;
    state->avail_in = (uint32_t)MIN(position - decoder_position(decoder), GIB);
    state->next_out = out;
    state->avail_out = size;
    int status = isal_inflate(state);
    decoder->rest = str_skip(decoder->rest, (size_t)((char *)state->next_in - decoder->rest.data));
    return status >= 0;
}

static bool read_deflate(Decoder *decoder, uint8_t *out, uint32_t size) {
    return run_deflate(decoder, decoder->stream.size, out, size) && decoder->deflate.avail_out == 0;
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

Str decoder_stream(const Decoder *decoder) {
    return decoder->stream;
}

size_t decoder_position(const Decoder *decoder) {
    return decoder->stream.size - decoder->rest.size;
}

bool decoder_skip_to(Decoder *decoder, size_t position, uint64_t *offset) {
    const struct inflate_state *state = &decoder->deflate;
    uint8_t *window = malloc(SKIP_WINDOW_SIZE);
    bool going = window != NULL;
    for (bool is_full = true; going && is_full; is_full = state->avail_out == 0) {
        going = run_deflate(decoder, position, window, SKIP_WINDOW_SIZE) &&
                state->block_state != ISAL_BLOCK_FINISH;
        *offset += SKIP_WINDOW_SIZE - state->avail_out;
    }
    free(window);
    release_input(decoder);
    return going && decoder_position(decoder) == position;
}

void decoder_restart_at(Decoder *decoder, uint64_t bit) {
    struct inflate_state *state = &decoder->deflate;
    uint8_t zeroes[ISAL_DEF_HIST_SIZE] = {0};
    isal_inflate_init(state);
    isal_inflate_set_dict(state, zeroes, sizeof zeroes);
    state->read_in = (uint8_t)decoder->stream.data[bit / 8] >> bit % 8;
    state->read_in_length = (int32_t)(8 - bit % 8);
    decoder->rest = str_skip(decoder->stream, bit / 8 + 1);
    if (decoder->held) decoder->held = decoder->rest.data;
}

/* The last 32 KiB of content, which is all that deflate can refer to. */
static Str history_of(const struct inflate_state *state) {
    if (state->tmp_out_valid < ISAL_DEF_HIST_SIZE) return (Str){0};
    return (Str){(const char *)state->tmp_out_buffer + state->tmp_out_valid - ISAL_DEF_HIST_SIZE,
                 ISAL_DEF_HIST_SIZE};
}

bool decoder_is_in_step(const Decoder *a, const Decoder *b) {
    const struct inflate_state *x = &a->deflate;
    const struct inflate_state *y = &b->deflate;
    return x->block_state == y->block_state && x->read_in_length == y->read_in_length &&
           x->tmp_in_size == y->tmp_in_size && history_of(x).size &&
           str_equal(history_of(x), history_of(y));
}
