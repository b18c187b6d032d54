/* One interface to the libraries that decompress sections: ISA-L for zlib, and zstd. */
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

/* A copy goes on from the same position by itself. zstd has no way to make one in mid-stream. */
bool decoder_can_copy(const Decoder *decoder);
Decoder *decoder_copy(const Decoder *decoder);
