/* The saved index: every answer of a module, in a file that is mapped and never parsed as a whole.
 *
 * It is a header, then these parts, then a checksum for each page of the parts. Numbers are in the
 * writer's byte order, which is in the key.
 *
 *   starts     the first address of each block, ascending
 *   blocks     where each block is in `records`, or INDEX_DEFERRED
 *   files      where each file's path is in `texts`
 *   functions  an IndexFunction each
 *   texts      strings, each ending in NUL
 *   records    blocks, scopes and symbols, as LEB128 numbers
 *
 * File, function, text and record 0 each mean "none". Records refer to earlier ones by distance:
 *
 *   scope   caller's distance, function, then if inlined: file, line, column, discriminator;
 *           else the address
 *   symbol  text, address
 *   block   a count, then rows. A row is a number that holds the step from the previous address
 *           and a bit for each field, then the change in each field whose bit is set. */
#pragma once

#include "cache/cache.h"

#define INDEX_CACHE_KIND ((CacheKind){"index", 2})

/* Checksums are by page, so that a look-up checks only what it reads. */
#define INDEX_PAGE_SIZE 4096
#define INDEX_ROWS_PER_BLOCK 32
/* The block's unit was damaged or lacked a file, so it is left to the debug information,
 * whose reader may have better luck and will give the warning. */
#define INDEX_DEFERRED UINT32_MAX

typedef enum {
    PART_STARTS,
    PART_BLOCKS,
    PART_FILES,
    PART_FUNCTIONS,
    PART_TEXTS,
    PART_RECORDS,
    PART_COUNT,
} IndexPart;

typedef struct {
    uint64_t checksum; /* of the rest of the header */
    Digest key;
    uint64_t part_ends[PART_COUNT]; /* from the end of the header */
} IndexHeader;

typedef struct {
    uint32_t name, file, line;
} IndexFunction;

typedef enum {
    FIELD_COLUMN,
    FIELD_LINE,
    FIELD_SCOPE,
    FIELD_FILE,
    FIELD_DISCRIMINATOR,
    FIELD_SYMBOL,
    FIELD_COUNT,
} IndexField;

/* In a block, scopes and symbols are distances back from it; once found, offsets in `records`. */
typedef struct {
    uint32_t fields[FIELD_COUNT];
} IndexRow;

static inline uint64_t index_header_checksum(const IndexHeader *header) {
    return hash_bytes(&header->key, sizeof *header - offsetof(IndexHeader, key));
}

/* Small changes of either sign become small numbers. */
static inline uint32_t zigzag(uint32_t change) {
    return change << 1 ^ -(change >> 31);
}

static inline uint32_t unzigzag(uint32_t number) {
    return number >> 1 ^ -(number & 1);
}
