/* One interface to the libraries that decompress sections: ISA-L for zlib, and zstd. */
#pragma once

#include "base/hash.h"

typedef enum { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD } Compression;

/* A position in a compressed stream. */
typedef struct Decoder Decoder;

/* If `is_mapped`, `packed` lies in a mapped file, and its pages are let go once they are read. */
Decoder *decoder_create(Compression compression, Str packed, bool is_mapped);
void decoder_destroy(Decoder *decoder);

/* False unless the stream holds `size` more bytes. */
bool decoder_read(Decoder *decoder, uint8_t *out, size_t size);
bool decoder_skip(Decoder *decoder, size_t size);

/* The rest is for zlib alone: zstd has no way to copy its state in mid-stream. */

/* A copy goes on from the same position by itself. */
Decoder *decoder_copy(const Decoder *decoder);

/* The position as bytes, which the caller frees. Empty when memory runs out. */
Str decoder_save(const Decoder *decoder);
/* Goes on from a saved position in the same stream, which another process may have saved. */
Decoder *decoder_resume(Str packed, bool is_mapped, Str saved);
/* Adds the library that decodes to a key, since a saved position is in its private terms. */
bool decoder_identify(Digest *key);
