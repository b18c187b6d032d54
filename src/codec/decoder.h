/* One face for the libraries that decompress sections. */
#pragma once

#include "base/str.h"

typedef enum { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD } Compression;

/* A position in a compressed stream. */
typedef struct Decoder Decoder;

/* If `is_mapped`, `packed` lies in a mapped file, and its pages are let go once they are read. */
Decoder *decoder_create(Compression compression, Str packed, bool is_mapped);
void decoder_destroy(Decoder *decoder);

/* False unless the stream holds `size` more bytes. */
bool decoder_read(Decoder *decoder, uint8_t *out, size_t size);
bool decoder_skip(Decoder *decoder, size_t size);

/* The rest needs a decoder that can be copied. zstd has no way to do that in mid-stream. */
bool decoder_can_copy(const Decoder *decoder);
Decoder *decoder_copy(const Decoder *decoder);

/* The compressed bytes, and how many of them have been read. */
Str decoder_stream(const Decoder *decoder);
size_t decoder_position(const Decoder *decoder);
/* Decodes all that the stream holds before `position`, and adds its size to `*offset`. False if the
 * stream is damaged or ends first. */
bool decoder_skip_to(Decoder *decoder, size_t position, uint64_t *offset);
/* Starts afresh at a block, as if only zeroes had come before it. */
void decoder_restart_at(Decoder *decoder, uint64_t bit);
/* Whether two decoders that have skipped to one position will give the same from there on. */
bool decoder_is_in_step(const Decoder *a, const Decoder *b);
