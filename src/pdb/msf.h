/* MSF, the container that a PDB is: numbered streams, each stored in pages that may lie anywhere in
 * the file. Nothing here changes once the file is open, so any thread may read. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

#define MSF_MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS"

/* A stream, or a part of one. A zeroed one is empty. */
typedef struct {
    Str image;
    const uint8_t *pages; /* their 32-bit numbers */
    uint32_t start, size;
    uint8_t page_bits;
} MsfStream;

typedef struct {
    MsfStream *streams;
    uint32_t stream_count;
} Msf;

bool msf_init(Msf *msf, Str image, Arena *arena, Error *error);

/* Empty if the file has no such stream. */
static inline MsfStream msf_stream(const Msf *msf, uint32_t index) {
    return index < msf->stream_count ? msf->streams[index] : (MsfStream){0};
}

/* As much of a range as the stream has. */
MsfStream msf_part(const MsfStream *stream, uint64_t offset, uint64_t size);

/* A number at any offset, or 0 if it can't be read. */
uint16_t msf_u16(const MsfStream *stream, uint64_t offset);
uint32_t msf_u32(const MsfStream *stream, uint64_t offset);

/* These two point into the file where the pages follow one another, and else copy into `arena`. */

/* A failed cursor if the range is not all there, or memory runs out. */
Cursor msf_read(const MsfStream *stream, uint64_t offset, uint64_t size, Arena *arena);
/* NULL unless the text ends inside the stream. */
const char *msf_text(const MsfStream *stream, uint64_t offset, Arena *arena);
